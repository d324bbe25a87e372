#include "behaviour/changes.h"

#include <sys/stat.h>

#include <tuple>
#include <utility>

namespace blastcell::behaviour {
namespace {

using model::ChangeKind;
using Op = FileEvent::Op;
using Files = std::map<std::string, FileChange>;

void Note(Files& files, const FileEvent& event, const std::string& path, ChangeKind change) {
  const auto [entry, fresh] = files.try_emplace(path);
  FileChange& file = entry->second;
  if (fresh)
    file = {.path = path, .change = change, .process = event.process, .time_ms = event.time_ms};
  if (event.mode != 0) file.mode = event.mode;
  if (event.op == Op::kMkdir) file.mode = S_IFDIR;
  if (event.op == Op::kSymlink) file.mode = S_IFLNK, file.target = event.other;
  if (change == ChangeKind::kDeleted) {
    file.transient = file.transient || file.change == ChangeKind::kCreated;
    file.change = change;
  } else if (file.change == ChangeKind::kDeleted) {
    file.change =
        std::exchange(file.transient, false) ? ChangeKind::kCreated : ChangeKind::kModified;
  }
}

void Rename(Files& files, const FileEvent& event) {
  Note(files, event, event.path, ChangeKind::kCreated);
  const auto old = files.find(event.other);
  if (old != files.end()) files[event.path].mode = old->second.mode;
  if (old != files.end() && old->second.change == ChangeKind::kCreated) {
    files.erase(old);
  } else {
    Note(files, event, event.other, ChangeKind::kDeleted);
  }
  std::vector<FileChange> below;
  const std::string prefix = event.other + '/';
  for (auto it = files.lower_bound(prefix); it != files.end() && it->first.starts_with(prefix);) {
    below.push_back(std::move(it->second));
    it = files.erase(it);
  }
  for (FileChange& file : below) {
    file.path.replace(0, event.other.size(), event.path);
    if (file.path.size() <= 4096) files[file.path] = file;
  }
}

Files Replay(const Activity& activity) {
  Files files;
  for (const FileEvent& event : activity.files) {
    if (!event.stored || event.error != 0 || event.op == Op::kRead) continue;
    if (event.op == Op::kRename) {
      Rename(files, event);
    } else {
      const bool modifies =
          event.op == Op::kWrite || event.op == Op::kTruncate || event.op == Op::kChmod;
      Note(files, event, event.path,
           event.op == Op::kDelete ? ChangeKind::kDeleted
           : modifies              ? ChangeKind::kModified
                                   : ChangeKind::kCreated);
    }
  }
  return files;
}

bool IsInMemory(std::string_view path) {
  return path.starts_with("/dev/") || path.starts_with("/run/");
}

}  // namespace

Expected<std::optional<report::StoredFile>> Changes::Kept(Expected<report::StoredFile> stored) {
  if (stored) return *stored;
  if (stored.error().fault != Fault::kConflict) return Failure(stored.error());
  ++unkept;
  return std::nullopt;
}

void Changes::Discount(const std::map<std::string, std::string>& placed, bool disk_is_current,
                       report::EvidenceWriter& evidence) {
  std::map<std::string, report::StoredFile> ours;
  for (const auto& [path, sha256] : placed) {
    for (Path folder = Path(path).parent_path(); folder != "/"; folder = folder.parent_path()) {
      const auto made = files.find(folder);
      if (made != files.end() && made->second.change == ChangeKind::kCreated) files.erase(made);
    }
    const auto found = files.find(path);
    if (found == files.end()) {
      if (disk_is_current)
        files[path] = {
            .path = path, .change = ChangeKind::kDeleted, .on_disk = true, .mode = S_IFREG};
      continue;
    }
    FileChange& file = found->second;
    // A guest that died may have left our own write half done.
    const bool same = file.content ? file.content->sha256 == sha256 : file.size > kMaxDiskFileBytes;
    if (file.change != ChangeKind::kDeleted && (same || !disk_is_current)) {
      if (!file.content && unkept > 0) --unkept;
      if (file.content) ours[file.content->sha256] = *file.content;
      files.erase(found);
    } else if (file.change != ChangeKind::kDeleted) {
      file.change = ChangeKind::kModified;
      file.aspects = {model::ChangeAspect::kContent};
    }
  }
  for (const auto& [path, file] : files) {
    if (file.content) ours.erase(file.content->sha256);
  }
  for (const auto& [sha256, stored] : ours) RemoveTree(evidence.PathOf(stored));
}

void Changes::Discount(const Changes& ours) {
  const auto state = [](const FileChange& file) {
    const bool gone = file.change == ChangeKind::kDeleted;
    return std::tuple(gone, gone ? 0 : file.mode, gone ? "" : file.target,
                      file.content ? file.content->sha256 : "");
  };
  for (const auto& [path, file] : ours.files) {
    const auto found = files.find(path);
    if (found != files.end() && state(found->second) == state(file)) files.erase(found);
  }
}

void Changes::AddTrace(const Activity& activity, bool disk_is_current) {
  for (auto& [path, traced] : Replay(activity)) {
    if (const auto known = files.find(path); known != files.end()) {
      known->second.process = traced.process;
      known->second.time_ms = traced.time_ms;
    } else if (!disk_is_current || traced.change != ChangeKind::kModified || IsInMemory(path)) {
      files[path] = std::move(traced);
    }
  }
}

Status Changes::AddContents(const Activity& activity, report::EvidenceWriter& evidence) {
  unkept += activity.missed_contents;
  for (const Content& content : activity.contents) {
    if (content.origin == Content::Origin::kMemory) continue;
    const bool deleted = content.origin == Content::Origin::kDeleted;
    const auto known = files.find(content.path);
    FileChange* file = known == files.end() ? nullptr : &known->second;
    if (file == nullptr || file->content || deleted != (file->change == ChangeKind::kDeleted)) {
      const int64_t time_ms =
          file != nullptr ? file->time_ms : activity.Find(content.process)->start_ms;
      file = &others.emplace_back(
          FileChange{.path = content.path,
                     .change = deleted ? ChangeKind::kDeleted : ChangeKind::kCreated,
                     .transient = deleted,
                     .process = content.process,
                     .time_ms = time_ms,
                     .mode = S_IFREG});
    }
    file->size = content.size;
    // The hash of a part would pass for that of the file.
    if (content.bytes.size() == content.size) {
      file->content = TRY(Kept(evidence.AddBytes(content.bytes)));
      const std::string start = content.bytes.substr(0, kMaxChangedTextBytes);
      if (start.find('\0') == std::string::npos) file->added = start;
    } else {
      ++unkept;
    }
  }
  return {};
}

std::vector<const FileChange*> Changes::All() const {
  std::vector<const FileChange*> all;
  all.reserve(files.size() + others.size());
  for (const auto& [path, file] : files) all.push_back(&file);
  for (const FileChange& file : others) all.push_back(&file);
  return all;
}

}  // namespace blastcell::behaviour
