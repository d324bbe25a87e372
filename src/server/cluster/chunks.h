#pragma once
#include <future>

#include "codec/describe.h"
#include "server/cluster/bucket.h"
#include "server/cluster/chunk_cache.h"

namespace blastcell::cluster {

inline constexpr uint64_t kChunkBytes = 256 << 10;
inline constexpr char kChunkPrefix[] = "chunks/";

// Bytes in the bucket. `hash` names their only chunk, or else a chunk that lists theirs.
struct Blob {
  uint64_t size = 0;
  std::string hash;  // Empty if there are none.
};
BOOST_DESCRIBE_STRUCT(Blob, (), (size, hash))

// Runs `work` for 0 to `count` - 1, on up to 16 threads, until one fails.
Status InParallel(size_t count, const std::function<Status(size_t)>& work);

// Compressed chunks, named by the SHA-256 of their content and checked against it. Thread-safe.
class Chunks {
 public:
  enum class Keep { kNo, kCached };
  Chunks(Bucket& bucket, const Path& cache_folder, uint64_t cache_bytes)
      : bucket_(bucket), cache_(cache_folder, cache_bytes) {}

  // The caller keeps the collector away, with WriteGate, until a record names the blob.
  Expected<Blob> Put(const Source& source, Keep keep);
  Status Get(const Blob& blob, const Sink& sink, Keep keep);
  Expected<std::vector<std::string>> HashesOf(const Blob& blob);
  Status Read(const std::string& hash, uint64_t offset, std::span<char> into,
              Keep keep = Keep::kCached);

  [[nodiscard]] uint64_t cached_bytes() const { return cache_.bytes(); }

 private:
  using Transfer = std::shared_future<Expected<std::string>>;
  using Transfers = std::map<std::string, Transfer>;

  // Runs `work`, unless another thread is at it for this hash.
  Transfer Share(Transfers& running, const std::string& hash,
                 const std::function<Expected<std::string>()>& work);
  Status Upload(const std::string& hash, std::string_view bytes);
  Expected<std::string> Store(std::string_view bytes, Keep keep);
  Expected<std::string> Download(const std::string& hash);

  Bucket& bucket_;
  ChunkCache cache_;
  std::mutex mutex_;
  Transfers uploads_;
  Transfers downloads_;
};

}  // namespace blastcell::cluster
