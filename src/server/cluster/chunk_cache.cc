#include "server/cluster/chunk_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"

namespace blastcell::cluster {

ChunkCache::ChunkCache(Path folder, uint64_t limit) : folder_(std::move(folder)), limit_(limit) {
  (void)MakeFolders(folder_);
  std::error_code error;
  std::multimap<std::filesystem::file_time_type, Item> found;
  for (const auto& file : std::filesystem::directory_iterator(folder_, error)) {
    // A chunk, or a draft of one. Anything else is not ours to delete.
    if (!IsSha256(file.path().filename().native().substr(0, 64))) continue;
    const uint64_t size = file.file_size(error);
    if (!error) found.emplace(file.last_write_time(error), Item{file.path().filename(), size});
  }
  for (auto& [time, item] : found) Note(std::move(item));
}

void ChunkCache::Note(Item item) {
  bytes_ += item.size;
  items_.push_front(std::move(item));
  by_hash_[items_.front().hash] = items_.begin();
  while (bytes_ > limit_) Drop(items_.back().hash);
}

void ChunkCache::Drop(const std::string& hash) {
  const auto found = by_hash_.extract(hash);
  if (!found) return;
  unlink((folder_ / found.key()).c_str());
  bytes_ -= found.mapped()->size;
  items_.erase(found.mapped());
}

bool ChunkCache::Read(const std::string& hash, uint64_t offset, std::span<char> into) {
  std::unique_lock lock(mutex_);
  auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return false;
  items_.splice(items_.begin(), items_, found->second);
  const bool checked = found->second->checked;
  lock.unlock();
  const auto file = OpenFile(folder_ / hash, O_RDONLY);
  const bool good = file && (checked || Sha256OfFile(folder_ / hash).value_or("") == hash) &&
                    ReadAt(file->get(), into, offset);
  if (good && checked) return true;
  lock.lock();
  if (!good) Drop(hash);
  if (found = by_hash_.find(hash); found != by_hash_.end()) found->second->checked = true;
  return good;
}

void ChunkCache::Add(const std::string& hash, std::string_view bytes) {
  if (const std::lock_guard lock(mutex_); by_hash_.contains(hash)) return;
  const Path draft = folder_ / Cat(hash, ".", gettid());
  const bool written = WriteFile(draft, bytes, 0600).has_value();
  const std::lock_guard lock(mutex_);
  if (written && !by_hash_.contains(hash) && rename(draft.c_str(), (folder_ / hash).c_str()) == 0) {
    Note({hash, bytes.size(), true});
  } else {
    unlink(draft.c_str());
  }
}

uint64_t ChunkCache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace blastcell::cluster
