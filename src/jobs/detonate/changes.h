#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/image/image.h"
#include "jobs/detonate/activity.h"
#include "report/evidence.h"

namespace blastcell::detonate {

// What became of one path.
struct FileChange {
  std::string path;
  std::string change;  // "created", "modified" or "deleted".
  std::vector<std::string> aspects;
  bool on_disk = false;    // Read from the disk, so it does not rest on the guest's word.
  bool transient = false;  // Made and deleted within the run.
  bool random = false;
  int process = 0;  // Who changed it first, if the trace tells.
  int64_t time_ms = 0;
  uint32_t mode = 0;
  std::optional<uint32_t> uid;
  std::optional<uint64_t> size;
  std::optional<int64_t> mtime;
  std::string target;
  std::optional<report::StoredFile> content;
};

struct Changes {
  std::map<std::string, FileChange> files;
  std::vector<FileChange> others;  // Earlier contents of a path, and memfd files.
  std::vector<std::string> problems;
  size_t unkept = 0;  // Files whose content is past a limit.

  // Compares the disks in a jail. What was read before an error stays.
  Status AddDisk(const image::Image& before, const image::Image& after,
                 report::EvidenceWriter& evidence);
  // Takes the lab's own files, given by path and SHA-256, as the state before the run.
  void Discount(const std::map<std::string, std::string>& placed, bool disk_is_current,
                report::EvidenceWriter& evidence);
  // Leaves out the files that still are as `ours` left them.
  void Discount(const Changes& ours);
  // Adds what the disk cannot show, and who did what. Without `disk_is_current`, also writes that
  // may not have reached it.
  void AddTrace(const Activity& activity, bool disk_is_current);
  Status AddContents(const Activity& activity, report::EvidenceWriter& evidence);
  [[nodiscard]] std::vector<const FileChange*> All() const;
};

}  // namespace blastcell::detonate
