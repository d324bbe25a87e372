#include "engine/image/image.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace blastcell::image {
namespace {

constexpr uint64_t kChunkPages = 256;

uint64_t EndOf(const Extent& extent) { return extent.page + extent.count; }

// `below` with one more layer's extents on top, cut off at `pages`.
std::vector<Piece> Cover(const std::vector<Piece>& below, const Layer& layer, size_t index,
                         uint64_t pages) {
  std::vector<Piece> result;
  result.reserve(below.size() + 2 * layer.extents().size());
  auto lower = below.begin();
  uint64_t done = 0;
  const auto show_lower_until = [&](uint64_t limit) {
    for (; lower != below.end() && lower->page < limit; ++lower) {
      const uint64_t first = std::max(lower->page, done);
      const uint64_t end = std::min(EndOf(*lower), limit);
      if (first < end) {
        result.push_back({{first, end - first, lower->slot + (first - lower->page)}, lower->layer});
      }
      if (EndOf(*lower) > limit) break;
    }
  };
  for (Extent extent : layer.extents()) {
    if (extent.page >= pages) break;
    extent.count = std::min(extent.count, pages - extent.page);
    show_lower_until(extent.page);
    result.push_back({extent, index});
    done = EndOf(extent);
  }
  show_lower_until(pages);
  return result;
}

// Hands the stored pages to `take`, in order and a chunk at a time.
Status ForEachChunk(const Image& image,
                    const std::function<Status(uint64_t page, std::string_view bytes)>& take) {
  std::string chunk;
  for (const Piece& piece : image.pieces()) {
    for (uint64_t page = piece.page; page < EndOf(piece); page += kChunkPages) {
      chunk.resize(std::min(kChunkPages, EndOf(piece) - page) * kPage);
      TRY(image.Read(page * kPage, chunk));
      TRY(take(page, chunk));
    }
  }
  return {};
}

}  // namespace

Image::Image(uint64_t size, std::vector<LayerPtr> layers)
    : size_(size), layers_(std::move(layers)) {
  std::vector<Piece> pieces;
  for (size_t index = 0; index < layers_.size(); ++index) {
    pieces = Cover(pieces, *layers_[index], index, size_ / kPage);
  }
  pieces_ = std::make_shared<const std::vector<Piece>>(std::move(pieces));
}

Expected<Image> Image::FromRaw(const Path& raw, const Path& folder) {
  const Fd file = TRY(OpenFile(raw, O_RDONLY));
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (size < 0) return FailErrno("cannot read ", raw);
  LayerWriter writer = TRY(LayerWriter::Create(folder));
  std::string chunk;
  for (off_t at = 0; (at = lseek(file.get(), at, SEEK_DATA)) >= 0; at += chunk.size()) {
    at -= at % kPage;
    const size_t length = std::min<uint64_t>(kChunkPages * kPage, size - at);
    chunk.assign((length + kPage - 1) / kPage * kPage, '\0');
    TRY(ReadAt(file.get(), {chunk.data(), length}, at));
    TRY(writer.AddSparse(at / kPage, chunk));
  }
  if (errno != ENXIO) return FailErrno("cannot read ", raw);
  LayerPtr layer = TRY(writer.Finish());
  return Image((size + kPage - 1) / kPage * kPage, {std::move(layer)});
}

std::span<const Piece> Image::pieces() const {
  return pieces_ ? std::span<const Piece>(*pieces_) : std::span<const Piece>();
}

Status Image::Read(uint64_t offset, std::span<char> into) const {
  if (offset > size_ || into.size() > size_ - offset) {
    return Fail(Fault::kBadInput, "a read goes past the end of the image");
  }
  const std::span<const Piece> all = pieces();
  auto piece = std::ranges::upper_bound(all, offset / kPage, {}, EndOf);
  while (!into.empty()) {
    const uint64_t start = piece == all.end() ? size_ : piece->page * kPage;
    size_t length = 0;
    if (offset < start) {
      length = std::min<uint64_t>(into.size(), start - offset);
      std::memset(into.data(), 0, length);
    } else {
      length = std::min<uint64_t>(into.size(), EndOf(*piece) * kPage - offset);
      TRY(layers_[piece->layer]->Read(piece->slot * kPage + (offset - start), into.first(length)));
      ++piece;
    }
    offset += length;
    into = into.subspan(length);
  }
  return {};
}

Status Image::WriteRaw(int file, std::span<const Gap> gaps) const {
  const auto address_of = [&](uint64_t offset) {
    for (const Gap& gap : gaps) offset += offset >= gap.start ? gap.end - gap.start : 0;
    return offset;
  };
  if (ftruncate(file, size_ == 0 ? 0 : address_of(size_ - 1) + 1) != 0) {
    return FailErrno("cannot size the raw image");
  }
  return ForEachChunk(*this, [&](uint64_t page, std::string_view bytes) -> Status {
    for (uint64_t offset = page * kPage; !bytes.empty();) {
      const uint64_t address = address_of(offset);
      const auto next = std::ranges::upper_bound(gaps, address, {}, &Gap::start);
      const std::string_view part =
          bytes.substr(0, next == gaps.end() ? bytes.size() : next->start - address);
      TRY(WriteAt(file, part, address));
      offset += part.size();
      bytes.remove_prefix(part.size());
    }
    return {};
  });
}

Expected<Image> Image::With(LayerPtr top, const Path& folder) const {
  if (top->extents().empty()) return *this;
  std::vector<LayerPtr> layers = layers_;
  layers.push_back(std::move(top));
  if (layers.size() > kMaxLayers) {
    // The lower half is the part most likely shared with other snapshots.
    const auto upper = layers.begin() + kMaxLayers / 2;
    LayerWriter writer = TRY(LayerWriter::Create(folder));
    TRY(ForEachChunk(
        Image(size_, {upper, layers.end()}),
        [&](uint64_t page, std::string_view bytes) { return writer.Add(page, bytes); }));
    layers.erase(upper, layers.end());
    layers.push_back(TRY(writer.Finish()));
  }
  return Image(size_, std::move(layers));
}

}  // namespace blastcell::image
