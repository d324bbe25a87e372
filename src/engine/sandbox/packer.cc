#include "engine/sandbox/packer.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zstd.h>

#include "base/text.h"

namespace blastcell::sandbox {
namespace {

constexpr uint64_t kSpareDisk = 256 << 20;
constexpr size_t kChunk = 256 << 10;

std::string Heading(std::string_view what) { return Cat("blastcell ", what, " 1\n"); }

}  // namespace

Packer::Packer(Sink sink)
    : sink_(std::move(sink)), zstd_(ZSTD_createCCtx(), ZSTD_freeCCtx), buffer_(kChunk, '\0') {
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_checksumFlag, 1);
}

Expected<Packer> Packer::Begin(std::string_view what, Sink sink) {
  TRY(sink(Heading(what)));
  return Packer(std::move(sink));
}

Status Packer::AddText(std::string_view text) {
  TRY(Add(BytesOf(uint64_t{text.size()})));
  return Add(text);
}

Status Packer::AddFile(const image::Layer::Reader& read, uint64_t size) {
  TRY(Add(BytesOf(size)));
  std::string chunk;
  for (uint64_t at = 0; at < size; at += chunk.size()) {
    chunk.resize(std::min(kChunk, size - at));
    TRY(read(at, chunk));
    TRY(Add(chunk));
  }
  return {};
}

Status Packer::AddFile(const Path& path) {
  const Fd file = TRY(OpenFile(path, O_RDONLY));
  const auto read = [&](uint64_t at, std::span<char> into) { return ReadAt(file.get(), into, at); };
  return AddFile(read, lseek(file.get(), 0, SEEK_END));
}

Status Packer::Finish() { return Compress(hasher_.Finish(), /*last=*/true); }

Status Packer::Add(std::string_view bytes) {
  hasher_.Add(bytes);
  return Compress(bytes, /*last=*/false);
}

Status Packer::Compress(std::string_view bytes, bool last) {
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  for (size_t left = 1; in.pos < in.size || (last && left > 0);) {
    ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
    left = ZSTD_compressStream2(zstd_.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0) return Fail(Fault::kLab, "zstd: ", ZSTD_getErrorName(left));
    if (out.pos > 0) TRY(sink_({buffer_.data(), out.pos}));
  }
  return {};
}

Unpacker::Unpacker(std::string_view what, Source source)
    : what_(what),
      source_(std::move(source)),
      zstd_(ZSTD_createDCtx(), ZSTD_freeDCtx),
      buffer_(kChunk, '\0') {}

Expected<Unpacker> Unpacker::Begin(std::string_view what, Source source) {
  std::string heading(Heading(what).size(), '\0');
  for (size_t done = 0, count = 1; done < heading.size() && count > 0; done += count) {
    count = TRY(source(std::span(heading).subspan(done)));
  }
  if (heading == Heading(what)) return Unpacker(what, std::move(source));
  return Fail(Fault::kBadInput, "this is not a blastcell ", what, ", or it is of a later format");
}

Failure Unpacker::Damaged(std::string_view how) const {
  return Fail(Fault::kBadInput, "the ", what_, " file is damaged: ", how);
}

Expected<std::string> Unpacker::TakeText(uint64_t limit) {
  std::string text(TRY(TakeLength(limit)), '\0');
  TRY(Take(text));
  return text;
}

Expected<Fd> Unpacker::TakeFile(const Path& folder, uint64_t limit) {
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
    const bool hole = at + chunk.size() < size && IsZero(chunk);
    if (!hole) TRY(WriteAt(file.get(), chunk, at));
  }
  return OpenFile(Cat("/proc/self/fd/", file.get()), O_RDONLY);
}

Status Unpacker::CheckEnd() {
  std::string digest(64, '\0');
  if (TRY(Decompress(digest)) != digest.size() || digest != hasher_.Finish()) {
    return Damaged("its checksum does not match");
  }
  if (TRY(Decompress(digest)) != 0 || mid_frame_) return Damaged("it does not end where it should");
  return {};
}

Expected<uint64_t> Unpacker::TakeLength(uint64_t limit) {
  uint64_t length = 0;
  TRY(Take(WritableBytes(length)));
  if (length > limit) return Damaged("a part is larger than it can be");
  return length;
}

Status Unpacker::Take(std::span<char> into) {
  if (TRY(Decompress(into)) != into.size()) return Damaged("it is cut short");
  hasher_.Add({into.data(), into.size()});
  return {};
}

Expected<size_t> Unpacker::Decompress(std::span<char> into) {
  ZSTD_outBuffer out{into.data(), into.size(), 0};
  while (out.pos < out.size) {
    if (used_ == filled_) {
      filled_ = TRY(source_(buffer_));
      used_ = 0;
    }
    if (filled_ == 0 && !mid_frame_) break;
    const size_t before = out.pos;
    ZSTD_inBuffer in{buffer_.data(), filled_, used_};
    const size_t hint = ZSTD_decompressStream(zstd_.get(), &out, &in);
    used_ = in.pos;
    if (ZSTD_isError(hint) != 0) return Damaged(ZSTD_getErrorName(hint));
    mid_frame_ = hint != 0;
    if (filled_ == 0 && out.pos == before) break;
  }
  return out.pos;
}

}  // namespace blastcell::sandbox
