#pragma once
#include <sys/types.h>

#include "engine/image/image.h"
#include "engine/vmm/qemu/shim/protocol.h"

namespace blastcell::vmm {

// The server's side of the shim (engine/vmm/qemu/shim/shim.cc): a QEMU guest's RAM.
class Ram {
 public:
  Ram() = default;
  // Waits until QEMU has mapped its RAM.
  static Expected<Ram> Attach(Fd shim, pid_t qemu, uint64_t size);

  Status Load(const image::Image& content);
  // The loaded content with every page that the guest has written since on top. It must be paused.
  [[nodiscard]] Expected<image::Image> Save(const Path& folder) const;

  // The two halves of a rewind, as shim::Request describes them. `plugs` has pairs of one of QEMU's
  // descriptors and the one that replaces it.
  Status ResetMachine();
  Status Rewind(int devices, const std::vector<std::pair<int, int>>& plugs);

 private:
  Status Ask(const shim::Request& request, std::span<const int> fds, Millis patience);
  [[nodiscard]] Expected<std::vector<image::Extent>> WrittenPages() const;

  Fd shim_;
  pid_t qemu_ = 0;
  uint64_t address_ = 0;
  image::Image loaded_;
};

}  // namespace blastcell::vmm
