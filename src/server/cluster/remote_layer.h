#pragma once
#include "engine/vmm/firecracker/served_files.h"
#include "server/cluster/chunks.h"

namespace blastcell::cluster {

// The file of a layer that is in the bucket. Thread-safe.
class RemoteLayer final : public vmm::ServedFile {
 public:
  // `lost` is called before a failed read returns.
  RemoteLayer(Chunks& chunks, Blob blob, std::vector<std::string> hashes,
              std::function<void(const Error&)> lost)
      : chunks_(chunks),
        blob_(std::move(blob)),
        hashes_(std::move(hashes)),
        lost_(std::move(lost)) {}

  [[nodiscard]] uint64_t size() const override { return blob_.size; }
  [[nodiscard]] std::string content_key() const override { return blob_.hash; }
  Status Read(uint64_t offset, std::span<char> into) override;

  void Prefetch(const std::vector<uint64_t>& chunks);  // Returns when they are in the cache.
  // Notes which chunks are read from now on. True the first time only.
  bool BeginRecording();
  std::vector<uint64_t> EndRecording();  // In the order of their first read.

 private:
  void Note(uint64_t chunk);

  Chunks& chunks_;
  const Blob blob_;
  const std::vector<std::string> hashes_;
  const std::function<void(const Error&)> lost_;
  std::mutex mutex_;
  enum class Recording { kNotYet, kUnderWay, kOver } recording_ = Recording::kNotYet;
  std::vector<uint64_t> recorded_;
};

}  // namespace blastcell::cluster
