#pragma once
#include "server/cluster/chunks.h"

// Folders in the bucket: a blob that lists the files, each of which is a blob too.
namespace blastcell::cluster {

struct TreeEntry {
  std::string name;  // Relative; any bytes.
  bool folder = false;
  bool executable = false;
  uint64_t size = 0;
  std::string hash;
  void Fields(auto& field) { field(name, folder, executable, size, hash); }
  [[nodiscard]] Blob blob() const { return {size, hash}; }
};

// Regular files and folders only; no link is followed.
Expected<Blob> PutTree(Chunks& chunks, const Path& root);
Expected<std::vector<TreeEntry>> ListTree(Chunks& chunks, const Blob& tree);  // By name.
Status GetTree(Chunks& chunks, const Blob& tree, const Path& root);

}  // namespace blastcell::cluster
