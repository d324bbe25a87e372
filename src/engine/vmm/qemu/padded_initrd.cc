#include "engine/vmm/qemu/padded_initrd.h"

#include <sys/stat.h>

#include "engine/image/image.h"

namespace blastcell::vmm {

Expected<Path> PadInitrd(const Path& initrd, const Path& folder) {
  constexpr size_t kMaxInitrdBytes = 1 << 30;
  std::string bytes = TRY(ReadFile(initrd, kMaxInitrdBytes));
  bytes.resize((bytes.size() + image::kPage - 1) / image::kPage * image::kPage);
  const Path copy = folder / "initrd";
  TRY(WriteFile(copy, bytes));
  chmod(copy.c_str(), 0444);  // A jail's user reads it through a bind mount.
  return copy;
}

}  // namespace blastcell::vmm
