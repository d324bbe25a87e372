#pragma once
#include <memory>

#include "engine/network/internet.h"
#include "engine/sandbox/channel.h"
#include "engine/sandbox/console.h"
#include "engine/sandbox/snapshot.h"
#include "engine/vmm/vmm.h"

namespace blastcell::sandbox {

// What instances of the same shape have in common. An empty one can take any snapshot of its shape.
struct Shape {
  vmm::Machine machine;
  uint64_t disk_bytes = 0;
  bool operator==(const Shape&) const = default;
};

// All that a sandbox has on the host while it is awake. Destruction takes tens of milliseconds.
struct Instance {
  // Boots `kernel` on `disk`; without a kernel, the VM is empty and `disk` only gives the size.
  static Expected<std::shared_ptr<Instance>> Assemble(vmm::Backend& backend,
                                                      network::Internet& internet,
                                                      const vmm::Machine& machine,
                                                      image::Image disk, const Path& layer_folder,
                                                      const std::optional<vmm::Kernel>& kernel,
                                                      bool with_coverage = false);
  // Takes the VM back to the snapshot that it was restored from, and gives it to a new instance, in
  // which it is paused. With `may_keep_link`, so is a link that its guest has not touched. This
  // instance is of no more use afterwards, whatever the outcome.
  Expected<std::shared_ptr<Instance>> Rewind(network::Internet& internet, const Snapshot& origin,
                                             bool may_keep_link) const;
  Status StartLink(const network::Settings& settings);  // Or moves the clock of a kept one.
  // Whether it could be given these settings.
  [[nodiscard]] bool Suits(const network::Settings& settings) const;
  [[nodiscard]] bool Ended() const;

  vmm::Identity backend;
  std::shared_ptr<network::Link> link;
  std::shared_ptr<image::WritableImage> disk;
  std::unique_ptr<Console> console;
  std::shared_ptr<Channel> channel;  // Null for a machine without an agent.
  std::shared_ptr<vmm::Vm> vm;
  std::optional<network::Settings> link_settings;  // Once the link has been started.
  std::shared_ptr<Fd> coverage;                    // Null unless it was asked for.
  std::vector<std::string> layers;                 // The ids of those that it started from.
};

using InstancePtr = std::shared_ptr<Instance>;

}  // namespace blastcell::sandbox
