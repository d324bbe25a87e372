#include "engine/store/reserve.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace blastcell::store {
namespace {

constexpr int64_t kStep = 128 << 10;

int64_t SizeOf(const Path& file) {
  std::error_code missing;
  const uint64_t size = std::filesystem::file_size(file, missing);
  return missing ? 0 : static_cast<int64_t>(size);
}

int64_t RoomBeside(const Path& file) {
  std::error_code unknown;
  const uint64_t room = std::filesystem::space(file.parent_path(), unknown).available;
  return unknown ? 0 : static_cast<int64_t>(room);
}

}  // namespace

void Reserve::Refill() const {
  const int64_t held = SizeOf(file_);
  if (held >= kBytes) return;
  const int64_t wanted = std::min(kBytes, (held + RoomBeside(file_)) / 8);
  if (wanted <= held) return;
  if (const auto file = OpenFile(file_, O_WRONLY | O_CREAT)) {
    (void)posix_fallocate(file->get(), 0, wanted);  // The next write tries again.
  }
}

bool Reserve::Release() const {
  const int64_t held = SizeOf(file_);
  if (held == 0 || RoomBeside(file_) > kBytes) return false;
  return truncate(file_.c_str(), std::max<int64_t>(0, held - kStep)) == 0;
}

}  // namespace blastcell::store
