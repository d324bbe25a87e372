#include "engine/network/bodies.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"

namespace blastcell::network {
namespace {

constexpr size_t kMaxPieces = 250'000;

}  // namespace

size_t Bodies::Add() {
  bodies_.emplace_back();
  return bodies_.size() - 1;
}

Status Bodies::Append(size_t body, std::string_view bytes) {
  if (bodies_[body].cut || bytes.empty()) return {};
  Status stored = Store(bodies_[body], bytes);
  bodies_[body].cut = !stored;
  return stored;
}

Status Bodies::Store(Body& body, std::string_view bytes) {
  if (body.size + bytes.size() > kMaxBodyBytes) {
    return Fail(Fault::kLab, "the limit is ", FormatSize(kMaxBodyBytes), " each");
  }
  if (size_ + bytes.size() > kMaxAllBodyBytes || pieces_ == kMaxPieces) {
    return Fail(Fault::kLab, "the limit for all is ", FormatSize(kMaxAllBodyBytes), " in ",
                kMaxPieces, " pieces");
  }
  if (!file_) file_ = TRY(UnnamedFile(scratch_));
  TRY(WriteAt(file_.get(), bytes, size_));
  if (body.pieces.empty() || body.pieces.back().offset + body.pieces.back().size != size_) {
    body.pieces.push_back({size_, 0});
    ++pieces_;
  }
  body.pieces.back().size += bytes.size();
  body.size += bytes.size();
  body.sha256.clear();
  size_ += bytes.size();
  return {};
}

Status Bodies::Read(size_t body, const Sink& sink, uint64_t limit) const {
  std::string chunk;
  for (const Piece& piece : bodies_[body].pieces) {
    for (uint64_t at = 0; at < piece.size && limit > 0; at += chunk.size()) {
      chunk.resize(std::min<uint64_t>({piece.size - at, limit, 128 << 10}));
      TRY(ReadAt(file_.get(), chunk, piece.offset + at));
      TRY(sink(chunk));
      limit -= chunk.size();
    }
  }
  return {};
}

Expected<std::string> Bodies::Sha256(size_t body) {
  if (bodies_[body].sha256.empty()) {
    Hasher hasher;
    TRY(Read(body, [&](std::string_view bytes) {
      hasher.Add(bytes);
      return Status();
    }));
    bodies_[body].sha256 = hasher.Finish();
  }
  return bodies_[body].sha256;
}

}  // namespace blastcell::network
