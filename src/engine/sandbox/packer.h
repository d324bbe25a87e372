#pragma once
#include <memory>
#include <string>

#include "base/hash.h"
#include "engine/sandbox/snapshots.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

// The framing of exported files: the line "blastcell WHAT 1", then a zstd stream of parts, each
// behind its length, and last the SHA-256 of all those.
namespace blastcell::sandbox {

class Packer {
 public:
  static Expected<Packer> Begin(std::string_view what, Sink sink);
  Status AddText(std::string_view text);
  Status AddFile(const image::Layer::Reader& read, uint64_t size);
  Status AddFile(const Path& path);
  Status Finish();

 private:
  explicit Packer(Sink sink);
  Status Add(std::string_view bytes);
  Status Compress(std::string_view bytes, bool last);

  Sink sink_;
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> zstd_;
  std::string buffer_;
  Hasher hasher_;
};

// The input may be hostile. Every fault in it is kBadInput.
class Unpacker {
 public:
  static Expected<Unpacker> Begin(std::string_view what, Source source);
  Expected<std::string> TakeText(uint64_t limit);
  Expected<Fd> TakeFile(const Path& folder, uint64_t limit);  // Unnamed, sparse and read-only.
  Status CheckEnd();  // Nothing taken may be used unless this succeeds.
  [[nodiscard]] Failure Damaged(std::string_view how) const;

 private:
  Unpacker(std::string_view what, Source source);
  Expected<uint64_t> TakeLength(uint64_t limit);
  Status Take(std::span<char> into);
  Expected<size_t> Decompress(std::span<char> into);  // Fills it, unless the input ends first.

  std::string what_;
  Source source_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::string buffer_;
  size_t filled_ = 0;
  size_t used_ = 0;
  bool mid_frame_ = false;
  Hasher hasher_;
};

// Call this before the first byte is sent: from then on, damage only breaks off the download.
Status CheckBeforeExport(Snapshots& snapshots, const Snapshot& snapshot);
// A snapshot as the last parts of such a file, with its end.
Status PackSnapshot(Snapshots& snapshots, const Snapshot& snapshot, Packer& packer);
Expected<std::shared_ptr<Snapshot>> UnpackSnapshot(Snapshots& snapshots, Unpacker& unpacker);

}  // namespace blastcell::sandbox
