#include "engine/vmm/firecracker/served_files.h"

namespace blastcell::vmm {
namespace {

Failure NotAllowed() { return Fail(Fault::kBadInput, "the file cannot be changed in that way"); }

class ServedMemory final : public ServedFile {
 public:
  explicit ServedMemory(image::Image memory) : memory_(std::move(memory)) {}
  [[nodiscard]] uint64_t size() const override { return memory_.size(); }
  Status Read(uint64_t offset, std::span<char> into) override { return memory_.Read(offset, into); }
  [[nodiscard]] std::string content_key() const override {
    std::string key = Cat(memory_.size());
    for (const image::LayerPtr& layer : memory_.layers()) key += " " + layer->id();
    return key;
  }

 private:
  image::Image memory_;
};

class ServedWritable final : public ServedFile {
 public:
  ServedWritable(std::shared_ptr<image::WritableImage> image, ImageWriter write)
      : image_(std::move(image)), write_(std::move(write)) {}
  [[nodiscard]] uint64_t size() const override { return image_->size(); }
  Status Read(uint64_t offset, std::span<char> into) override { return image_->Read(offset, into); }
  Status Write(uint64_t offset, std::string_view bytes) override {
    return write_(*image_, offset, bytes);
  }

 private:
  std::shared_ptr<image::WritableImage> image_;
  ImageWriter write_;
};

class ServedLog final : public ServedFile {
 public:
  explicit ServedLog(std::function<void(std::string_view)> written)
      : written_(std::move(written)) {}
  [[nodiscard]] uint64_t size() const override { return 0; }
  Status Read(uint64_t /*offset*/, std::span<char> /*into*/) override { return {}; }
  Status Write(uint64_t /*offset*/, std::string_view bytes) override {
    written_(bytes);
    return {};
  }

 private:
  std::function<void(std::string_view)> written_;
};

}  // namespace

Status ServedFile::Write(uint64_t /*offset*/, std::string_view /*bytes*/) { return NotAllowed(); }

Status ServedFile::Resize(uint64_t size) { return size == this->size() ? Status() : NotAllowed(); }

ServedFilePtr ServeMemory(image::Image memory) {
  return std::make_shared<ServedMemory>(std::move(memory));
}

ServedFilePtr ServeWritable(std::shared_ptr<image::WritableImage> image, ImageWriter write) {
  return std::make_shared<ServedWritable>(std::move(image), std::move(write));
}

ServedFilePtr ServeLog(std::function<void(std::string_view)> written) {
  return std::make_shared<ServedLog>(std::move(written));
}

uint64_t ServedBytes::size() const {
  const std::lock_guard lock(mutex_);
  return bytes_.size();
}

Status ServedBytes::Read(uint64_t offset, std::span<char> into) {
  const std::lock_guard lock(mutex_);
  if (offset <= bytes_.size()) bytes_.copy(into.data(), into.size(), offset);
  return {};
}

Status ServedBytes::Write(uint64_t offset, std::string_view bytes) {
  if (offset > limit_ || bytes.size() > limit_ - offset) return NotAllowed();
  const std::lock_guard lock(mutex_);
  bytes_.resize(std::max(bytes_.size(), offset + bytes.size()));
  bytes.copy(bytes_.data() + offset, bytes.size());
  return {};
}

Status ServedBytes::Resize(uint64_t size) {
  if (size > limit_) return NotAllowed();
  const std::lock_guard lock(mutex_);
  bytes_.resize(size);
  return {};
}

std::string ServedBytes::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace blastcell::vmm
