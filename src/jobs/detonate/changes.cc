#include "jobs/detonate/changes.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/hash.h"
#include "jobs/detonate/helpers/client.h"

namespace blastcell::detonate {
namespace {

using Op = FileEvent::Op;
using Files = std::map<std::string, FileChange>;

Status AskForDiff(Helper& helper, const image::Image& before, const image::Image& after) {
  DiffRequest request{after.size()};
  std::vector<int> fds;
  const auto indexes = [&](const image::Image& image) {
    std::vector<uint32_t> list;
    for (const image::LayerPtr& layer : image.layers()) {
      list.push_back(std::ranges::find(fds, layer->fd()) - fds.begin());
      if (list.back() == fds.size()) fds.push_back(layer->fd());
    }
    return list;
  };
  request.before = indexes(before);
  request.after = indexes(after);
  return helper.Ask(wire::Encode(request), fds);
}

void Note(Files& files, const FileEvent& event, const std::string& path, const char* change) {
  const auto [entry, fresh] = files.try_emplace(path);
  FileChange& file = entry->second;
  if (fresh)
    file = {.path = path, .change = change, .process = event.process, .time_ms = event.time_ms};
  if (event.mode != 0) file.mode = event.mode;
  if (event.op == Op::kMkdir) file.mode = S_IFDIR;
  if (event.op == Op::kSymlink) file.mode = S_IFLNK, file.target = event.other;
  if (std::string_view(change) == "deleted") {
    file.transient = file.transient || file.change == "created";
    file.change = change;
  } else if (file.change == "deleted") {
    file.change = std::exchange(file.transient, false) ? "created" : "modified";
  }
}

void Rename(Files& files, const FileEvent& event) {
  Note(files, event, event.path, "created");
  const auto old = files.find(event.other);
  if (old != files.end()) files[event.path].mode = old->second.mode;
  if (old != files.end() && old->second.change == "created") {
    files.erase(old);
  } else {
    Note(files, event, event.other, "deleted");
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
           event.op == Op::kRemove ? "deleted"
           : modifies              ? "modified"
                                   : "created");
    }
  }
  return files;
}

bool IsInMemory(std::string_view path) {
  return path.starts_with("/dev/") || path.starts_with("/run/");
}

// Only a limit leaves a file out; a fault of the host's disk is an error.
Expected<std::optional<report::StoredFile>> Kept(Expected<report::StoredFile> stored,
                                                 size_t& unkept) {
  if (stored) return *stored;
  if (stored.error().fault != Fault::kConflict) return Failure(stored.error());
  ++unkept;
  return std::nullopt;
}

}  // namespace

Status Changes::AddDisk(const image::Image& before, const image::Image& after,
                        report::EvidenceWriter& evidence) {
  Helper helper = TRY(Helper::Start("examine", "diff"));
  TRY(AskForDiff(helper, before, after));
  for (size_t count = 0; count <= kMaxDiskChanges; ++count) {
    std::optional<DiskChange> change = TRY(helper.Next<DiskChange>());
    if (!change) break;
    if (change->path.empty()) {
      problems = std::move(change->problems);
      return {};
    }
    FileChange file{.path = change->path.substr(0, 8192),
                    .change = change->change,
                    .aspects = change->aspects,
                    .on_disk = true,
                    .random = change->random,
                    .mode = change->mode,
                    .uid = change->uid,
                    .size = change->size,
                    .mtime = change->mtime,
                    .target = change->target.substr(0, 4096)};
    if (change->has_content) {
      const auto copy = [&](const Sink& sink) {
        return helper.ReadData(change->size, sink).map([](auto) {});
      };
      file.content = TRY(Kept(evidence.Add(copy), unkept));
    } else if (S_ISREG(file.mode) && file.change != "deleted") {
      ++unkept;
    }
    files[file.path] = file;
  }
  return Fail(Fault::kLab, "the list of changes broke off");
}

void Changes::Discount(const std::map<std::string, std::string>& placed, bool disk_is_current,
                       report::EvidenceWriter& evidence) {
  std::map<std::string, report::StoredFile> ours;
  for (const auto& [path, sha256] : placed) {
    for (Path folder = Path(path).parent_path(); folder != "/"; folder = folder.parent_path()) {
      const auto made = files.find(folder);
      if (made != files.end() && made->second.change == "created") files.erase(made);
    }
    const auto found = files.find(path);
    if (found == files.end()) {
      if (disk_is_current)
        files[path] = {.path = path, .change = "deleted", .on_disk = true, .mode = S_IFREG};
      continue;
    }
    FileChange& file = found->second;
    // A guest that died may have left our own write half done.
    const bool same = file.content ? file.content->sha256 == sha256 : file.size > kMaxDiskFileBytes;
    if (file.change != "deleted" && (same || !disk_is_current)) {
      if (!file.content && unkept > 0) --unkept;
      if (file.content) ours[file.content->sha256] = *file.content;
      files.erase(found);
    } else if (file.change != "deleted") {
      file.change = "modified";
      file.aspects = {"content"};
    }
  }
  for (const auto& [path, file] : files) {
    if (file.content) ours.erase(file.content->sha256);
  }
  for (const auto& [sha256, stored] : ours) RemoveTree(evidence.PathOf(stored));
}

void Changes::Discount(const Changes& ours) {
  const auto state = [](const FileChange& file) {
    const bool gone = file.change == "deleted";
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
    } else if (!disk_is_current || traced.change != "modified" || IsInMemory(path)) {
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
    if (file == nullptr || file->content || deleted != (file->change == "deleted")) {
      const int64_t time_ms =
          file != nullptr ? file->time_ms : activity.Find(content.process)->start_ms;
      file = &others.emplace_back(FileChange{.path = content.path,
                                             .change = deleted ? "deleted" : "created",
                                             .transient = deleted,
                                             .process = content.process,
                                             .time_ms = time_ms,
                                             .mode = S_IFREG});
    }
    file->size = content.size;
    // The hash of a part would pass for that of the file.
    if (content.bytes.size() == content.size) {
      file->content = TRY(Kept(evidence.AddBytes(content.bytes), unkept));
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

}  // namespace blastcell::detonate
