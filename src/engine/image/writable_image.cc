#include "engine/image/writable_image.h"

#include <algorithm>

#include "base/text.h"

namespace blastcell::image {

void WritableImage::Reset(Image base) {
  const std::lock_guard lock(mutex_);
  base_ = std::move(base);
  max_growth_ = UINT64_MAX;
  file_.Reset();
  slots_.clear();
}

void WritableImage::LimitGrowth(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  max_growth_ = bytes;
  growth_ = 0;
}

uint64_t WritableImage::size() const {
  const std::lock_guard lock(mutex_);
  return base_.size();
}

Status WritableImage::Read(uint64_t offset, std::span<char> into) const {
  const std::lock_guard lock(mutex_);
  return ReadLocked(offset, into);
}

Status WritableImage::ReadLocked(uint64_t offset, std::span<char> into) const {
  TRY(base_.Read(offset, into));
  const uint64_t end = offset + into.size();
  for (auto at = slots_.lower_bound(offset / kPage);
       at != slots_.end() && at->first * kPage < end;) {
    const auto [page, slot] = *at;
    uint64_t count = 1;
    while (++at != slots_.end() && at->first == page + count && at->second == slot + count &&
           at->first * kPage < end) {
      ++count;
    }
    const uint64_t first = std::max(offset, page * kPage);
    const uint64_t last = std::min(end, (page + count) * kPage);
    TRY(ReadAt(file_.get(), into.subspan(first - offset, last - first),
               slot * kPage + (first - page * kPage)));
  }
  return {};
}

Status WritableImage::Write(uint64_t offset, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  if (offset > base_.size() || bytes.size() > base_.size() - offset) {
    return Fail(Fault::kBadInput, "a write goes past the end of the image");
  }
  if (!file_) file_ = TRY(UnnamedFile(folder_));
  while (!bytes.empty()) {
    const uint64_t skip = offset % kPage;
    size_t length = bytes.size() / kPage * kPage;
    if (skip == 0 && length > 0) {
      TRY(WritePages(offset / kPage, bytes.substr(0, length)));
    } else {
      std::string page(kPage, '\0');
      TRY(ReadLocked(offset - skip, page));
      length = bytes.copy(page.data() + skip, kPage - skip);
      TRY(WritePages(offset / kPage, page));
    }
    offset += length;
    bytes.remove_prefix(length);
  }
  return {};
}

Status WritableImage::WritePages(uint64_t page, std::string_view whole_pages) {
  while (!whole_pages.empty()) {
    // The longest run that is either all new or all in consecutive slots.
    const uint64_t left = whole_pages.size() / kPage;
    auto next = slots_.lower_bound(page);
    const bool is_new = next == slots_.end() || next->first != page;
    const uint64_t slot = is_new ? slots_.size() : next->second;
    uint64_t count = 1;
    if (is_new) {
      count = next == slots_.end() ? left : std::min(left, next->first - page);
    } else {
      while (count < left && ++next != slots_.end() && next->first == page + count &&
             next->second == slot + count) {
        ++count;
      }
    }
    const uint64_t growth = growth_ + (is_new ? count * kPage : 0);
    if (growth > max_growth_) {
      return Fail(Fault::kConflict, "the guest wrote over ", FormatSize(max_growth_),
                  " to its disk");
    }
    TRY(WriteAt(file_.get(), whole_pages.substr(0, count * kPage), slot * kPage));
    growth_ = growth;
    for (uint64_t n = 0; is_new && n < count; ++n) slots_.emplace_hint(next, page + n, slot + n);
    page += count;
    whole_pages.remove_prefix(count * kPage);
  }
  return {};
}

Expected<Image> WritableImage::Freeze() {
  const std::lock_guard lock(mutex_);
  if (slots_.empty()) return base_;
  std::vector<Extent> extents;
  for (const auto& [page, slot] : slots_) {
    Extent* last = extents.empty() ? nullptr : &extents.back();
    if (last != nullptr && last->page + last->count == page && last->slot + last->count == slot) {
      ++last->count;
    } else {
      extents.push_back({page, 1, slot});
    }
  }
  LayerPtr top = TRY(Layer::Seal(file_.get(), slots_.size(), std::move(extents)));
  // The file is sealed now, so it has to join the image even if merging layers finds no room.
  std::vector<LayerPtr> unmerged = base_.layers();
  unmerged.push_back(top);
  auto frozen = base_.With(std::move(top), folder_);
  base_ = frozen ? *frozen : Image(base_.size(), std::move(unmerged));
  file_.Reset();
  slots_.clear();
  return frozen;
}

}  // namespace blastcell::image
