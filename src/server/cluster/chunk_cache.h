#pragma once
#include <list>
#include <map>
#include <mutex>
#include <span>

#include "base/files.h"

namespace blastcell::cluster {

// Chunks on the local disk, by SHA-256, up to a size. The least recently used go first. Nothing
// is flushed, so a chunk from an earlier run is checked before its first use. Thread-safe.
class ChunkCache {
 public:
  ChunkCache(Path folder, uint64_t limit);

  bool Read(const std::string& hash, uint64_t offset, std::span<char> into);  // False: not here.
  void Add(const std::string& hash, std::string_view bytes);  // A full disk is no error.
  [[nodiscard]] uint64_t bytes() const;

 private:
  struct Item {
    std::string hash;
    uint64_t size = 0;
    bool checked = false;
  };
  void Note(Item item);
  void Drop(const std::string& hash);

  const Path folder_;
  const uint64_t limit_;
  mutable std::mutex mutex_;
  uint64_t bytes_ = 0;
  std::list<Item> items_;  // The most recently used first.
  std::map<std::string, std::list<Item>::iterator> by_hash_;
};

}  // namespace blastcell::cluster
