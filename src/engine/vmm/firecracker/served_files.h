#pragma once
#include <functional>
#include <memory>
#include <mutex>

#include "engine/image/writable_image.h"

// What a Firecracker process takes for plain files. All are thread-safe.
namespace blastcell::vmm {

class ServedFile {
 public:
  virtual ~ServedFile() = default;
  [[nodiscard]] virtual uint64_t size() const = 0;
  virtual Status Read(uint64_t offset, std::span<char> into) = 0;
  virtual Status Write(uint64_t offset, std::string_view bytes);
  virtual Status Resize(uint64_t size);
  // Not empty for a file that never changes. Files with the same key share one page cache.
  [[nodiscard]] virtual std::string content_key() const { return ""; }
};

using ServedFilePtr = std::shared_ptr<ServedFile>;

ServedFilePtr ServeMemory(image::Image memory);

// `write` stands between the VMM and the image, and decides what a failure leads to.
using ImageWriter = std::function<Status(image::WritableImage&, uint64_t, std::string_view)>;
ServedFilePtr ServeWritable(std::shared_ptr<image::WritableImage> image, ImageWriter write);

// A file that stays empty, and passes on what is written to it.
ServedFilePtr ServeLog(std::function<void(std::string_view)> written);

// A small file in the server's memory.
class ServedBytes final : public ServedFile {
 public:
  explicit ServedBytes(size_t limit) : limit_(limit) {}
  [[nodiscard]] uint64_t size() const override;
  Status Read(uint64_t offset, std::span<char> into) override;
  Status Write(uint64_t offset, std::string_view bytes) override;
  Status Resize(uint64_t size) override;
  [[nodiscard]] std::string bytes() const;

 private:
  const size_t limit_;
  mutable std::mutex mutex_;
  std::string bytes_;
};

}  // namespace blastcell::vmm
