#include "server/cluster/chunks.h"

#include <zstd.h>

#include <thread>

#include "base/hash.h"

namespace blastcell::cluster {
namespace {

constexpr size_t kThreads = 16;
constexpr size_t kBatch = 64;
constexpr size_t kHashDigits = 64;
constexpr size_t kWorthAsking = 32 << 10;  // A smaller chunk is sent without asking if it is there.

size_t CountOf(uint64_t size) { return (size + kChunkBytes - 1) / kChunkBytes; }

std::string Decompress(std::string_view packed) {  // Empty if it cannot be done.
  const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > Bucket::kMaxObjectBytes) return "";
  std::string bytes(size, '\0');
  return ZSTD_decompress(bytes.data(), size, packed.data(), packed.size()) == size ? bytes : "";
}

Expected<std::string> NextChunk(const Source& source) {
  std::string chunk(kChunkBytes, '\0');
  size_t size = 0;
  for (size_t count = 1; count > 0 && size < kChunkBytes; size += count) {
    count = TRY(source(std::span(chunk).subspan(size)));
  }
  chunk.resize(size);
  return chunk;
}

}  // namespace

Status InParallel(size_t count, const std::function<Status(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto run = [&]() -> Status {
    for (size_t n = 0; (n = next++) < count;) {
      if (Status done = work(n); !done) {
        next = count;
        return done;
      }
    }
    return {};
  };
  std::vector<std::future<Status>> others;
  for (size_t n = 1; n < std::min(count, kThreads); ++n) {
    others.push_back(std::async(std::launch::async, run));
  }
  TRY(run());
  for (auto& other : others) TRY(other.get());
  return {};
}

Chunks::Transfer Chunks::Share(Transfers& running, const std::string& hash,
                               const std::function<Expected<std::string>()>& work) {
  std::promise<Expected<std::string>> promise;
  std::unique_lock lock(mutex_);
  const auto [entry, ours] = running.try_emplace(hash, promise.get_future());
  Transfer transfer = entry->second;
  if (!ours) return transfer;
  lock.unlock();
  Expected<std::string> outcome = work();
  lock.lock();
  running.erase(hash);
  promise.set_value(std::move(outcome));
  return transfer;
}

Status Chunks::Upload(const std::string& hash, std::string_view bytes) {
  if (bytes.size() >= kWorthAsking && TRY(bucket_.Has(kChunkPrefix + hash))) return {};
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) return Fail(Fault::kLab, "zstd: ", ZSTD_getErrorName(size));
  return bucket_.Put(kChunkPrefix + hash, {packed.data(), size});
}

// Memory has long runs of equal chunks, and a store may queue the writers of one key: SeaweedFS
// lets one through every few seconds. So one thread writes. The others then ask for themselves,
// because the writer's hold on the collector may have lapsed before theirs began.
Expected<std::string> Chunks::Store(std::string_view bytes, Keep keep) {
  std::string hash = Sha256(bytes);
  for (bool there = false; !there;) {
    const Transfer upload = Share(uploads_, hash, [&]() -> Expected<std::string> {
      TRY(Upload(hash, bytes));
      there = true;
      return hash;
    });
    if (!upload.get()) return Failure(upload.get().error());
    if (!there) there = TRY(bucket_.Has(kChunkPrefix + hash));
  }
  if (keep == Keep::kCached) cache_.Add(hash, bytes);
  return hash;
}

Expected<Blob> Chunks::Put(const Source& source, Keep keep) {
  Blob blob;
  for (bool more = true; more;) {
    std::vector<std::string> batch;
    while (more && batch.size() < kBatch) {
      std::string chunk = TRY(NextChunk(source));
      more = chunk.size() == kChunkBytes;
      blob.size += chunk.size();
      if (!chunk.empty()) batch.push_back(std::move(chunk));
    }
    TRY(InParallel(batch.size(), [&](size_t n) {
      return Store(batch[n], keep).map([&](std::string hash) { batch[n] = std::move(hash); });
    }));
    for (const std::string& hash : batch) blob.hash += hash;
  }
  if (blob.size > kChunkBytes) blob.hash = TRY(Store(blob.hash, Keep::kCached));
  return blob;
}

Expected<std::vector<std::string>> Chunks::HashesOf(const Blob& blob) {
  std::string list = blob.hash;
  if (blob.size > kChunkBytes) {
    list.resize(CountOf(blob.size) * kHashDigits);
    TRY(Read(blob.hash, 0, list));
  }
  if (list.size() != CountOf(blob.size) * kHashDigits) {
    return Fail(Fault::kLab, "a record names its chunks wrongly");
  }
  std::vector<std::string> hashes;
  for (size_t at = 0; at < list.size(); at += kHashDigits) {
    hashes.push_back(list.substr(at, kHashDigits));
  }
  return hashes;
}

Status Chunks::Get(const Blob& blob, const Sink& sink, Keep keep) {
  const std::vector<std::string> hashes = TRY(HashesOf(blob));
  std::string batch;
  for (size_t first = 0; first < hashes.size(); first += kBatch) {
    batch.resize(std::min(kBatch * kChunkBytes, blob.size - first * kChunkBytes));
    TRY(InParallel(CountOf(batch.size()), [&](size_t n) {
      const std::span<char> rest = std::span(batch).subspan(n * kChunkBytes);
      return Read(hashes[first + n], 0, rest.first(std::min(kChunkBytes, rest.size())), keep);
    }));
    TRY(sink(batch));
  }
  return {};
}

Expected<std::string> Chunks::Download(const std::string& hash) {
  const std::string key = kChunkPrefix + hash;
  for (int tries = 0; tries < 3; ++tries) {
    const auto packed = bucket_.Get(key);
    if (!packed && packed.error().fault == Fault::kNotFound) {
      return Fail(Fault::kLab, "the object ", key, " is missing from the bucket");
    }
    if (!packed) return Failure(packed.error());
    if (std::string bytes = Decompress(*packed); Sha256(bytes) == hash) return bytes;
  }
  return Fail(Fault::kLab, "the object ", key, " in the bucket is corrupt");
}

Status Chunks::Read(const std::string& hash, uint64_t offset, std::span<char> into, Keep keep) {
  if (cache_.Read(hash, offset, into)) return {};
  const Transfer download = Share(downloads_, hash, [&] {
    auto fetched = Download(hash);
    if (fetched && keep == Keep::kCached) cache_.Add(hash, *fetched);
    return fetched;
  });
  const Expected<std::string>& bytes = download.get();
  if (!bytes) return Failure(bytes.error());
  if (offset + into.size() > bytes->size()) return Fail(Fault::kLab, "chunk ", hash, " is short");
  bytes->copy(into.data(), into.size(), offset);
  return {};
}

}  // namespace blastcell::cluster
