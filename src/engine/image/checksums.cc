#include "engine/image/checksums.h"

#include <xxhash.h>

#include <algorithm>

namespace blastcell::image {
namespace {

constexpr uint64_t kChunk = 64 * kPage;

// The seed ties a block to its place.
std::string ChecksumsOf(std::string_view blocks, uint64_t offset) {
  std::string sums;
  for (size_t at = 0; at < blocks.size(); at += kPage) {
    const std::string_view block = blocks.substr(at, kPage);
    sums += BytesOf(XXH3_64bits_withSeed(block.data(), block.size(), (offset + at) / kPage));
  }
  return sums;
}

uint64_t PlaceOf(uint64_t offset) { return offset / kPage * sizeof(XXH64_hash_t); }

Status ReadBlocks(const Layer::Reader& read, int checksums, uint64_t offset, std::span<char> into) {
  if (const Status got = read(offset, into); !got) {
    return Fail(Fault::kConflict, got.error().message);
  }
  const std::string found = ChecksumsOf({into.data(), into.size()}, offset);
  std::string stored(found.size(), '\0');
  if (!ReadAt(checksums, stored, PlaceOf(offset))) {
    return Fail(Fault::kConflict, "its checksums end before it does");
  }
  const size_t same = std::ranges::mismatch(found, stored).in1 - found.begin();
  if (same == found.size()) return {};
  return Fail(Fault::kConflict, "the block at byte ", offset + same / sizeof(XXH64_hash_t) * kPage,
              " does not match its checksum");
}

}  // namespace

Status WriteChecksums(const Layer::Reader& read, uint64_t size, int checksums) {
  std::string chunk;
  for (uint64_t at = 0; at < size; at += chunk.size()) {
    chunk.resize(std::min(kChunk, size - at));
    TRY(read(at, chunk));
    TRY(WriteAt(checksums, ChecksumsOf(chunk, at), PlaceOf(at)));
  }
  return {};
}

Status ReadChecked(const Layer::Reader& read, uint64_t size, int checksums, uint64_t offset,
                   std::span<char> into) {
  if (offset > size || into.size() > size - offset) return read(offset, into);  // Which fails.
  const uint64_t first = offset / kPage * kPage;
  const uint64_t end = std::min(size, (offset + into.size() + kPage - 1) / kPage * kPage);
  if (end - first == into.size()) return ReadBlocks(read, checksums, offset, into);
  std::string whole(end - first, '\0');
  TRY(ReadBlocks(read, checksums, first, whole));
  whole.copy(into.data(), into.size(), offset - first);
  return {};
}

}  // namespace blastcell::image
