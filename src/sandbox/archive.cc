// A snapshot as one file: a line that names the format, then a zstd stream of parts, each behind
// its length. The parts are the manifest, every layer, the kernel and the initrd, and last the
// SHA-256 of all that came before.
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zstd.h>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "sandbox/manifest.h"

namespace blastcell::sandbox {
namespace {

constexpr std::string_view kHeading = "blastcell snapshot 1\n";
constexpr uint64_t kMaxManifest = 1 << 20;
constexpr uint64_t kMaxBootFile = 1 << 30;
constexpr uint64_t kSpareDisk = 256 << 20;
constexpr size_t kChunk = 256 << 10;

template <typename... Parts>
Failure Damaged(const Parts&... parts) {
  return Fail(Fault::kBadInput, "the snapshot file is damaged: ", parts...);
}

class Packer {
 public:
  explicit Packer(const Sink& sink) : sink_(sink) {
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_checksumFlag, 1);
  }

  Status AddText(std::string_view text) {
    TRY(Add(BytesOf(uint64_t{text.size()})));
    return Add(text);
  }

  Status AddFile(int file, uint64_t size) {
    TRY(Add(BytesOf(size)));
    std::string chunk;
    for (uint64_t at = 0; at < size; at += chunk.size()) {
      chunk.resize(std::min(kChunk, size - at));
      TRY(ReadAt(file, chunk, at));
      TRY(Add(chunk));
    }
    return {};
  }

  Status Finish() { return Compress(hasher_.Finish(), ZSTD_e_end); }

 private:
  Status Add(std::string_view bytes) {
    hasher_.Add(bytes);
    return Compress(bytes, ZSTD_e_continue);
  }

  Status Compress(std::string_view bytes, ZSTD_EndDirective mode) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (size_t left = 1; in.pos < in.size || (mode == ZSTD_e_end && left > 0);) {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      left = ZSTD_compressStream2(zstd_.get(), &out, &in, mode);
      if (ZSTD_isError(left) != 0) return Fail(Fault::kLab, "zstd: ", ZSTD_getErrorName(left));
      if (out.pos > 0) TRY(sink_({buffer_.data(), out.pos}));
    }
    return {};
  }

  const Sink& sink_;
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> zstd_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string buffer_ = std::string(kChunk, '\0');
  Hasher hasher_;
};

class Unpacker {
 public:
  explicit Unpacker(const Source& source) : source_(source) {}

  Status CheckHeading() {
    std::string heading(kHeading.size(), '\0');
    for (size_t done = 0, count = 1; done < heading.size() && count > 0; done += count) {
      count = TRY(source_(std::span(heading).subspan(done)));
    }
    if (heading == kHeading) return {};
    return Fail(Fault::kBadInput, "this is not a blastcell snapshot, or it is of a later format");
  }

  Expected<std::string> TakeText(uint64_t limit) {
    std::string text(TRY(TakeLength(limit)), '\0');
    TRY(Take(text));
    return text;
  }

  // Into an unnamed file in `folder`.
  Expected<Fd> TakeFile(const Path& folder, uint64_t limit) {
    const uint64_t size = TRY(TakeLength(limit));
    struct statvfs disk {};
    if (statvfs(folder.c_str(), &disk) == 0 && size + kSpareDisk > disk.f_bavail * disk.f_frsize) {
      return Fail(Fault::kNoSpace, "there is no room for a part of ", FormatSize(size));
    }
    const Fd file = TRY(UnnamedFile(folder));
    std::string chunk;
    for (uint64_t at = 0; at < size; at += chunk.size()) {
      chunk.resize(std::min(kChunk, size - at));
      TRY(Take(chunk));
      TRY(WriteAt(file.get(), chunk, at));
    }
    return OpenFile(Cat("/proc/self/fd/", file.get()), O_RDONLY);
  }

  Status CheckEnd() {
    std::string digest(64, '\0');
    if (TRY(Decompress(digest)) != digest.size() || digest != hasher_.Finish()) {
      return Damaged("its checksum does not match");
    }
    if (TRY(Decompress(digest)) != 0 || mid_frame_)
      return Damaged("it does not end where it should");
    return {};
  }

 private:
  Expected<uint64_t> TakeLength(uint64_t limit) {
    uint64_t length = 0;
    TRY(Take(WritableBytes(length)));
    if (length > limit) return Damaged("a part is larger than it can be");
    return length;
  }

  Status Take(std::span<char> into) {
    if (TRY(Decompress(into)) != into.size()) return Damaged("it is cut short");
    hasher_.Add({into.data(), into.size()});
    return {};
  }

  // Fills `into`, unless the input ends first.
  Expected<size_t> Decompress(std::span<char> into) {
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    while (out.pos < out.size) {
      if (in_.pos == in_.size) in_ = {buffer_.data(), TRY(source_(buffer_)), 0};
      if (in_.size == 0 && !mid_frame_) break;
      const size_t before = out.pos;
      const size_t hint = ZSTD_decompressStream(zstd_.get(), &out, &in_);
      if (ZSTD_isError(hint) != 0) return Damaged(ZSTD_getErrorName(hint));
      mid_frame_ = hint != 0;
      if (in_.size == 0 && out.pos == before) break;
    }
    return out.pos;
  }

  const Source& source_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string buffer_ = std::string(kChunk, '\0');
  ZSTD_inBuffer in_{};
  bool mid_frame_ = false;
  Hasher hasher_;
};

}  // namespace

Status ExportSnapshot(Snapshots& snapshots, const Snapshot& snapshot, const Sink& sink) {
  TRY(sink(kHeading));
  Packer packer(sink);
  TRY(packer.AddText(Dump(ManifestOf(snapshot))));
  for (const image::LayerPtr& layer : LayersOf(snapshot)) {
    TRY(packer.AddFile(layer->fd(), layer->file_size()));
  }
  for (const std::string& id : FileIdsOf(snapshot.lineage)) {
    const Fd file = TRY(OpenFile(snapshots.FilePath(id), O_RDONLY));
    TRY(packer.AddFile(file.get(), lseek(file.get(), 0, SEEK_END)));
  }
  return packer.Finish();
}

Expected<std::shared_ptr<Snapshot>> ImportSnapshot(Snapshots& snapshots, const Source& source) {
  Unpacker unpacker(source);
  TRY(unpacker.CheckHeading());
  const auto manifest = ParseJson(TRY(unpacker.TakeText(kMaxManifest)));
  if (!manifest) return Damaged(manifest.error().message);

  // The file's own ids never name anything here: every part gets a new one.
  uint64_t total = 0;
  auto snapshot = TRY(SnapshotFrom(*manifest, [&](const std::string&) -> Expected<image::LayerPtr> {
    Fd file = TRY(unpacker.TakeFile(snapshots.layer_folder(), uint64_t{1} << 41));
    total += lseek(file.get(), 0, SEEK_END);
    return image::Layer::Open(std::move(file), NewId("layer"));
  }));
  std::vector<std::pair<std::string*, Fd>> boot_files;
  for (std::string* id : {&snapshot->lineage.kernel, &snapshot->lineage.initrd}) {
    if (id->empty()) continue;
    Fd file = TRY(unpacker.TakeFile(snapshots.layer_folder(), kMaxBootFile));
    boot_files.emplace_back(id, std::move(file));
  }
  TRY(unpacker.CheckEnd());
  for (const auto& [id, file] : boot_files) {
    *id = TRY(snapshots.AddFile(Cat("/proc/self/fd/", file.get())));
  }

  snapshot->id = NewId("snap");
  snapshot->size_bytes = total;
  snapshot->expires_at = 0;
  // Nor does a file get to claim a place in this lab, or a way out of it.
  snapshot->sandbox_id = snapshot->parent = snapshot->keeper = "";
  snapshot->allow.clear();
  snapshot->network_mode = snapshot->network_mode == "none" ? "none" : "fake";
  return snapshot;
}

}  // namespace blastcell::sandbox
