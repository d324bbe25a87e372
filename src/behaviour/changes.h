#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "behaviour/activity.h"
#include "report/evidence.h"

namespace blastcell::behaviour {

// What became of one path.
struct FileChange {
  std::string path;
  model::ChangeKind change = model::ChangeKind::kCreated;
  std::vector<model::ChangeAspect> aspects;
  bool on_disk = false;    // Read from the disk, so it does not rest on the guest's word.
  bool transient = false;  // Made and deleted within the run.
  bool random = false;
  bool preserved = false;  // A decoy that was changed or removed, but whose content is still there.
  bool lost = false;       // One whose content is not.
  int process = 0;         // Who changed it first, if the trace tells.
  int64_t time_ms = 0;
  uint32_t mode = 0;
  std::optional<uint32_t> uid;
  std::optional<uint64_t> size;
  std::optional<int64_t> mtime;
  std::string target;
  std::optional<report::StoredFile> content;
  // Of a text file: the lines that it gained and lost, up to kMaxChangedTextBytes each.
  std::string added;
  std::string removed;
};

inline constexpr size_t kMaxChangedTextBytes = 4 << 10;

inline constexpr uint64_t kMaxDiskFileBytes = 64 << 20;  // No larger file is read from a disk.

struct Changes {
  std::map<std::string, FileChange> files;
  std::vector<FileChange> others;  // Earlier contents of a path, and memfd files.
  std::vector<std::string> problems;
  size_t unkept = 0;  // Files whose content is past a limit.

  // Takes the lab's own files, given by path and SHA-256, as the state before the run.
  void Discount(const std::map<std::string, std::string>& placed, bool disk_is_current,
                report::EvidenceWriter& evidence);
  // Leaves out the files that still are as `ours` left them.
  void Discount(const Changes& ours);
  // Adds what the disk cannot show, and who did what. Without `disk_is_current`, also writes that
  // may not have reached it.
  void AddTrace(const Activity& activity, bool disk_is_current);
  Status AddContents(const Activity& activity, report::EvidenceWriter& evidence);
  // Nothing for a file that a limit left out, which is counted. A fault of the host's disk is an
  // error.
  Expected<std::optional<report::StoredFile>> Kept(Expected<report::StoredFile> stored);
  [[nodiscard]] std::vector<const FileChange*> All() const;
};

}  // namespace blastcell::behaviour
