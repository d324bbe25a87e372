#pragma once
#include <memory>
#include <optional>

#include "engine/sandbox/channel.h"
#include "engine/sandbox/console.h"
#include "engine/sandbox/snapshot.h"
#include "engine/vmm/qemu/qmp.h"
#include "engine/vmm/vmm.h"

namespace blastcell::bench {

// What the baselines boot: the `base` template's kernel, agent and disk.
struct PlainGuest {
  vmm::Machine machine;
  vmm::Kernel kernel;
  Path raw_disk;
  bool with_kvm = false;
};

// The baseline: QEMU as one would start it by hand, with the same board and kernel arguments as
// ours, ordinary memory and a qcow2 disk. It has no jail and no network, which only helps it. It
// runs nothing but our own commands.
class PlainVm {
 public:
  // Creates `qcow2` over the guest's disk, without starting anything.
  static Status MakeDisk(const PlainGuest& guest, const Path& qcow2);
  // These return when the agent has answered, with the clock set.
  static Expected<std::unique_ptr<PlainVm>> Boot(const PlainGuest& guest, const Path& qcow2);
  static Expected<std::unique_ptr<PlainVm>> Load(const PlainGuest& guest, const Path& qcow2);

  // A call to the agent (protocol/frames.h), which must succeed. Returns its output.
  Expected<std::string> Ask(uint8_t request, const std::string& message,
                            std::string_view input = {});
  Status Run(const std::string& script);  // In a shell; it must succeed.
  Status WarmUp();                        // As a template is before it is frozen.
  Status Save();                          // With `savevm`, for Load. The guest runs on.
  [[nodiscard]] pid_t pid() const { return process_->pid(); }

 private:
  static Expected<std::unique_ptr<PlainVm>> Start(const PlainGuest& guest, const Path& qcow2,
                                                  bool load);

  std::unique_ptr<sandbox::Console> console_;
  std::shared_ptr<sandbox::Channel> channel_ = std::make_shared<sandbox::Channel>();
  vmm::Qmp qmp_;
  bool negotiated_ = false;
  std::optional<Process> process_;
};

}  // namespace blastcell::bench
