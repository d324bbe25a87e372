#pragma once
#include <map>
#include <mutex>

#include "engine/image/image.h"

namespace blastcell::image {

// A running guest's disk: an image, plus the pages written since, in an unnamed file. Making one
// costs nothing, whatever the image's size. Thread-safe.
class WritableImage {
 public:
  WritableImage(Image base, Path folder) : base_(std::move(base)), folder_(std::move(folder)) {}

  // Swaps in other content of the same size, and forgets all writes and the limit on them.
  void Reset(Image base);
  [[nodiscard]] uint64_t size() const;
  Status Read(uint64_t offset, std::span<char> into) const;
  // kNoSpace leaves every earlier write in place.
  Status Write(uint64_t offset, std::string_view bytes);
  // From now on, a write fails with kConflict once it has grown by so much on the host.
  void LimitGrowth(uint64_t bytes);
  // The content as it is now. No page is copied: the written ones become a layer.
  Expected<Image> Freeze();

 private:
  Status ReadLocked(uint64_t offset, std::span<char> into) const;
  Status WritePages(uint64_t page, std::string_view whole_pages);

  mutable std::mutex mutex_;
  Image base_;
  Path folder_;
  Fd file_;
  uint64_t max_growth_ = UINT64_MAX;
  uint64_t growth_ = 0;
  std::map<uint64_t, uint64_t> slots_;  // Where in the file each written page is.
};

}  // namespace blastcell::image
