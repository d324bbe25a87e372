#include "server/cluster/remote_layer.h"

#include <algorithm>

namespace blastcell::cluster {
namespace {

constexpr size_t kMaxWorkingSet = 1024;  // Chunks.

}  // namespace

Status RemoteLayer::Read(uint64_t offset, std::span<char> into) {
  if (offset > size() || into.size() > size() - offset) {
    return Fail(Fault::kLab, "a read goes past the end of a layer");
  }
  while (!into.empty()) {
    const size_t length = std::min(into.size(), kChunkBytes - offset % kChunkBytes);
    Note(offset / kChunkBytes);
    const Status read =
        chunks_.Read(hashes_[offset / kChunkBytes], offset % kChunkBytes, into.first(length));
    if (!read) {
      const Failure lost = Fail(
          Fault::kLab, "the lab could not fetch a page of the snapshot: ", read.error().message);
      lost_(lost.value());
      return lost;
    }
    offset += length;
    into = into.subspan(length);
  }
  return {};
}

void RemoteLayer::Prefetch(const std::vector<uint64_t>& chunks) {
  // A failure counts only once a guest needs that chunk.
  (void)InParallel(chunks.size(), [&](size_t n) {
    return chunks[n] < hashes_.size() ? chunks_.Read(hashes_[chunks[n]], 0, {}) : Status();
  });
}

void RemoteLayer::Note(uint64_t chunk) {
  const std::lock_guard lock(mutex_);
  if (recording_ == Recording::kUnderWay && recorded_.size() < kMaxWorkingSet &&
      std::ranges::find(recorded_, chunk) == recorded_.end()) {
    recorded_.push_back(chunk);
  }
}

bool RemoteLayer::BeginRecording() {
  const std::lock_guard lock(mutex_);
  if (recording_ != Recording::kNotYet) return false;
  recording_ = Recording::kUnderWay;
  return true;
}

std::vector<uint64_t> RemoteLayer::EndRecording() {
  const std::lock_guard lock(mutex_);
  recording_ = Recording::kOver;
  return std::exchange(recorded_, {});
}

}  // namespace blastcell::cluster
