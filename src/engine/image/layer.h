#pragma once
#include <atomic>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/files.h"

namespace blastcell::image {

inline constexpr uint64_t kPage = 4096;

// `count` pages of an image from `page` on, stored in the layer's file from `slot` on.
struct Extent {
  uint64_t page = 0;
  uint64_t count = 0;
  uint64_t slot = 0;
};

// An immutable set of pages of a guest's memory or disk. Its file (docs/formats.md) has no name
// until it is persisted, so a crash leaves nothing behind. Thread-safe.
class Layer {
 public:
  // Validates the file's index, which may be hostile. `file` must be open read-only.
  // With `checksums` (engine/image/checksums.h), every Read is checked.
  static Expected<std::shared_ptr<const Layer>> Open(Fd file, std::string id, Fd checksums = {});
  // A layer whose `size` bytes are elsewhere, and come through `read`. `file`, which may be empty,
  // shows the same bytes to other processes.
  using Reader = std::function<Status(uint64_t offset, std::span<char> into)>;
  static Expected<std::shared_ptr<const Layer>> OpenRemote(Reader read, uint64_t size, Fd file,
                                                           std::string id);
  // Appends the index to a file that holds `slots` pages, and keeps only a read-only descriptor.
  // The extents are sorted and do not overlap.
  static Expected<std::shared_ptr<const Layer>> Seal(int file, uint64_t slots,
                                                     std::vector<Extent> extents);

  [[nodiscard]] const std::string& id() const { return id_; }
  Status Read(uint64_t offset, std::span<char> into) const;  // From its file.
  // Writes its checksums to an empty file, and checks every later Read against them. Calls must
  // not overlap.
  Status AddChecksums(int file) const;
  // Reads all of it, unless it is told to stop.
  Status Verify(const std::stop_token& stop = {}) const;
  [[nodiscard]] bool damaged() const { return damaged_; }  // As a Read or Verify has found.
  // To hand to another process. This one may be serving that file, and so must use Read.
  [[nodiscard]] int fd() const { return file_.get(); }
  [[nodiscard]] const std::vector<Extent>& extents() const { return extents_; }
  [[nodiscard]] uint64_t file_size() const { return file_size_; }

 private:
  Layer(Reader read, uint64_t size, Fd file, std::string id)
      : id_(std::move(id)), read_(std::move(read)), file_(std::move(file)), file_size_(size) {}
  Status LoadIndex();
  std::string id_;
  Reader read_;
  Fd file_;
  std::vector<Extent> extents_;
  uint64_t file_size_ = 0;
  mutable Fd checksums_;  // Set at most once, before `checked_`.
  mutable std::atomic<bool> checked_ = false;
  mutable std::atomic<bool> damaged_ = false;
};

using LayerPtr = std::shared_ptr<const Layer>;

// Writes a layer in rising page order.
class LayerWriter {
 public:
  static Expected<LayerWriter> Create(const Path& folder);
  Status Add(uint64_t page, std::string_view whole_pages);
  // As Add, for a bottom layer: long runs of zero pages are left out.
  Status AddSparse(uint64_t page, std::string_view whole_pages);
  Expected<LayerPtr> Finish();

 private:
  explicit LayerWriter(Fd file) : file_(std::move(file)) {}
  Status Flush();

  Fd file_;
  std::vector<Extent> extents_;
  uint64_t slots_ = 0;
  std::string pending_;  // The last slots, not yet in the file.
};

}  // namespace blastcell::image
