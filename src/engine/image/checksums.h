#pragma once
#include "engine/image/layer.h"

// A file of checksums has one for each 4 KiB of a layer's file (docs/formats.md), so any part of
// the layer can be checked without reading the rest.
namespace blastcell::image {

Status WriteChecksums(const Layer::Reader& read, uint64_t size, int checksums);

// Reads, from a file of `size` bytes, only what matches its checksums. kConflict otherwise.
Status ReadChecked(const Layer::Reader& read, uint64_t size, int checksums, uint64_t offset,
                   std::span<char> into);

}  // namespace blastcell::image
