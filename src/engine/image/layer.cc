#include "engine/image/layer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "base/hash.h"
#include "base/text.h"
#include "engine/image/checksums.h"

namespace blastcell::image {
namespace {

constexpr uint64_t kMaxPages = uint64_t{1} << 28;  // 1 TiB.
constexpr uint64_t kMaxExtents = uint64_t{1} << 23;

// The last bytes of a layer's file, which is: pages, extents, footer. All little-endian.
struct Footer {
  uint64_t slots = 0;
  uint64_t extents = 0;
  char magic[8] = {'B', 'C', 'L', 'A', 'Y', 'E', 'R', '1'};
};

}  // namespace

Expected<LayerPtr> Layer::Open(Fd file, std::string id, Fd checksums) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) return FailErrno("layer ", id);
  Reader read = [fd = file.get()](uint64_t at, std::span<char> into) {
    return ReadAt(fd, into, at);
  };
  const std::shared_ptr<Layer> layer(
      new Layer(std::move(read), status.st_size, std::move(file), std::move(id)));
  layer->checked_ = static_cast<bool>(checksums);
  layer->checksums_ = std::move(checksums);
  TRY(layer->LoadIndex());
  return layer;
}

Expected<LayerPtr> Layer::OpenRemote(Reader read, uint64_t size, Fd file, std::string id) {
  const std::shared_ptr<Layer> layer(
      new Layer(std::move(read), size, std::move(file), std::move(id)));
  TRY(layer->LoadIndex());
  return layer;
}

Status Layer::Read(uint64_t offset, std::span<char> into) const {
  if (!checked_) return read_(offset, into);
  Status read = ReadChecked(read_, file_size_, checksums_.get(), offset, into);
  if (read || read.error().fault != Fault::kConflict) return read;
  damaged_ = true;
  return Fail(Fault::kLab, "layer ", id_, " is damaged: ", read.error().message);
}

Status Layer::AddChecksums(int file) const {
  TRY(WriteChecksums(std::bind_front(&Layer::Read, this), file_size_, file));
  if (checked_) return {};
  checksums_ = TRY(OpenFile(Cat("/proc/self/fd/", file), O_RDONLY));
  checked_ = true;
  return {};
}

Status Layer::Verify(const std::stop_token& stop) const {
  std::string chunk;
  for (uint64_t at = 0; at < file_size_; at += chunk.size()) {
    if (stop.stop_requested()) return Fail(Fault::kCancelled, "the check of ", id_, " was stopped");
    chunk.resize(std::min(64 * kPage, file_size_ - at));
    TRY(Read(at, chunk));
  }
  damaged_ = false;
  return {};
}

Status Layer::LoadIndex() {
  const auto damaged = [&](const char* why) {
    return Fail(Fault::kBadInput, "layer ", id_, " is damaged: ", why);
  };
  const uint64_t size = file_size_;
  Footer footer;
  if (size < sizeof footer) return damaged("it is too short");
  TRY(Read(size - sizeof footer, WritableBytes(footer)));
  if (std::memcmp(footer.magic, Footer().magic, sizeof footer.magic) != 0) {
    return damaged("it does not end as a layer of this version does");
  }
  if (footer.slots > kMaxPages || footer.extents > std::min(footer.slots, kMaxExtents) ||
      footer.slots * kPage + footer.extents * sizeof(Extent) + sizeof footer != size) {
    return damaged("its size does not match its index");
  }

  extents_.resize(footer.extents);
  TRY(Read(footer.slots * kPage,
           {reinterpret_cast<char*>(extents_.data()), footer.extents * sizeof(Extent)}));
  uint64_t next = 0;
  for (const Extent& extent : extents_) {
    if (extent.page < next || extent.page > kMaxPages || extent.count == 0 ||
        extent.slot > footer.slots || extent.count > footer.slots - extent.slot) {
      return damaged("an extent is out of order or out of range");
    }
    next = extent.page + extent.count;
  }
  return {};
}

Expected<LayerPtr> Layer::Seal(int file, uint64_t slots, std::vector<Extent> extents) {
  std::string index(reinterpret_cast<const char*>(extents.data()), extents.size() * sizeof(Extent));
  index += BytesOf(Footer{slots, extents.size()});
  TRY(WriteAt(file, index, slots * kPage));
  if (ftruncate(file, slots * kPage + index.size()) != 0) return FailErrno("cannot seal a layer");
  Fd reader = TRY(OpenFile(Cat("/proc/self/fd/", file), O_RDONLY));
  fchmod(file, 0400);
  return Open(std::move(reader), NewId("layer"));
}

Expected<LayerWriter> LayerWriter::Create(const Path& folder) {
  return LayerWriter(TRY(UnnamedFile(folder)));
}

Status LayerWriter::Add(uint64_t page, std::string_view whole_pages) {
  const uint64_t count = whole_pages.size() / kPage;
  if (count == 0) return {};
  pending_ += whole_pages;
  if (!extents_.empty() && extents_.back().page + extents_.back().count == page) {
    extents_.back().count += count;
  } else {
    extents_.push_back({page, count, slots_});
  }
  slots_ += count;
  return pending_.size() < (256 << 10) ? Status() : Flush();
}

Status LayerWriter::Flush() {
  TRY(WriteAt(file_.get(), pending_, slots_ * kPage - pending_.size()));
  pending_.clear();
  return {};
}

Status LayerWriter::AddSparse(uint64_t page, std::string_view whole_pages) {
  // Each extent of memory costs a mapping at every restore, so short gaps are kept, as holes.
  constexpr uint64_t kLongGap = 64;
  const uint64_t count = whole_pages.size() / kPage;
  for (uint64_t first = 0; first < count; ++first) {
    uint64_t end = first;
    while (end < count && !IsZero(whole_pages.substr(end * kPage, kPage))) ++end;
    if (end == first) continue;
    if (!extents_.empty()) {
      const uint64_t gap = page + first - (extents_.back().page + extents_.back().count);
      if (gap > 0 && gap < kLongGap) {
        TRY(Flush());
        extents_.back().count += gap;
        slots_ += gap;
      }
    }
    TRY(Add(page + first, whole_pages.substr(first * kPage, (end - first) * kPage)));
    first = end;
  }
  return {};
}

Expected<LayerPtr> LayerWriter::Finish() {
  TRY(Flush());
  return Layer::Seal(file_.get(), slots_, std::move(extents_));
}

}  // namespace blastcell::image
