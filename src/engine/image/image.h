#pragma once
#include <span>
#include <vector>

#include "engine/image/layer.h"

namespace blastcell::image {

// An extent that no higher layer hides.
struct Piece : Extent {
  size_t layer = 0;  // An index into Image::layers().
};

// A range of addresses, in whole pages, that an image skips.
struct Gap {
  uint64_t start = 0;
  uint64_t end = 0;
};

// A guest's memory or disk at one moment: layers, lowest first, over zeroes. Immutable, cheap to
// copy, and thread-safe.
class Image {
 public:
  Image() = default;
  explicit Image(uint64_t size, std::vector<LayerPtr> layers = {});
  // Copies a raw, perhaps sparse, file into one layer in `folder`.
  static Expected<Image> FromRaw(const Path& raw, const Path& folder);

  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] const std::vector<LayerPtr>& layers() const { return layers_; }
  [[nodiscard]] std::span<const Piece> pieces() const;  // In page order.

  Status Read(uint64_t offset, std::span<char> into) const;
  // As a sparse file, in which all that would lie in or past a gap follows it. Gaps are sorted.
  Status WriteRaw(int file, std::span<const Gap> gaps = {}) const;
  // This image with `top` laid over it. Past kMaxLayers, the upper layers are merged into one.
  [[nodiscard]] Expected<Image> With(LayerPtr top, const Path& folder) const;

  static constexpr size_t kMaxLayers = 24;

 private:
  uint64_t size_ = 0;
  std::vector<LayerPtr> layers_;
  std::shared_ptr<const std::vector<Piece>> pieces_;
};

}  // namespace blastcell::image
