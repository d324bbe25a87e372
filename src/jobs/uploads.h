#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/files.h"

namespace blastcell::jobs {

// Folders of input files on their way in. They hold only regular files and folders, and one that
// nobody takes is dropped an hour after its last use. Thread-safe.
class Uploads {
 public:
  static constexpr uint64_t kMaxBytes = uint64_t{16} << 30;  // In one upload.
  static constexpr uint64_t kMaxEntries = 100'000;
  static constexpr size_t kMaxOpen = 1000;

  // Writing stops with kNoSpace when less than `spare_disk_bytes` would be left.
  Uploads(Path scratch, uint64_t spare_disk_bytes);
  virtual ~Uploads();

  virtual Expected<std::string> Begin();  // Returns the id.
  // Names are as server/http/relative_name.h allows. Missing folders are made, and a file is
  // replaced.
  virtual Expected<uint64_t> AddFile(const std::string& id, const std::string& name,
                                     bool executable, const Source& source);
  virtual Status AddFolder(const std::string& id, const std::string& name);
  // Ends an upload and hands over its folder. An empty id gives an empty folder.
  virtual Expected<TempFolder> Take(const std::string& id);
  void DropStale();

 private:
  struct Draft;
  Expected<std::shared_ptr<Draft>> Find(const std::string& id);

  Path scratch_;
  uint64_t spare_disk_bytes_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Draft>> drafts_;
};

}  // namespace blastcell::jobs
