#include "engine/vmm/guest_disk.h"

#include <thread>

namespace blastcell::vmm {

Status WriteForGuest(image::WritableImage& disk, uint64_t offset, std::string_view bytes) {
  for (const Deadline limit = After(10s);; std::this_thread::sleep_for(200ms)) {
    Status written = disk.Write(offset, bytes);
    if (written || written.error().fault != Fault::kNoSpace || Now() > limit) return written;
  }
}

}  // namespace blastcell::vmm
