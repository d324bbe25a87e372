#include "jobs/uploads.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <atomic>

#include "base/hash.h"
#include "base/relative_name.h"
#include "base/text.h"

namespace blastcell::jobs {

struct Uploads::Draft {
  explicit Draft(TempFolder made) : folder(std::move(made)) {}

  // Makes the folder `name` and those above it.
  Status MakeRoom(const Path& name) {
    Path path = folder.path();
    for (const Path& part : name) {
      path /= part;
      if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) continue;
      if (Exists(path)) return Clash(name);
      TRY(Count());
      TRY(MakeFolders(path));
    }
    return {};
  }

  Status Count() {
    if (++entries <= kMaxEntries) return {};
    return Fail(Fault::kBadInput, "an upload holds at most ", kMaxEntries, " files and folders");
  }

  static Failure Clash(const Path& name) {
    return Fail(Fault::kBadInput, "'", Printable(name.native()), "' is both a file and a folder");
  }

  TempFolder folder;
  std::atomic<uint64_t> bytes = 0;
  std::atomic<uint64_t> entries = 0;
  Deadline last_used = Now();
};

Uploads::Uploads(Path scratch, uint64_t spare_disk_bytes)
    : scratch_(std::move(scratch)), spare_disk_bytes_(spare_disk_bytes) {}

Uploads::~Uploads() = default;

Expected<std::string> Uploads::Begin() {
  auto draft = std::make_shared<Draft>(TRY(TempFolder::Create(scratch_)));
  const std::lock_guard lock(mutex_);
  if (drafts_.size() >= kMaxOpen) return Fail(Fault::kBusy, kMaxOpen, " uploads are already open");
  return drafts_.emplace(NewId("upl"), std::move(draft)).first->first;
}

Expected<std::shared_ptr<Uploads::Draft>> Uploads::Find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = drafts_.find(id);
  if (found == drafts_.end()) return Fail(Fault::kNotFound, "no upload '", Printable(id), "'");
  found->second->last_used = Now();
  return found->second;
}

Expected<uint64_t> Uploads::AddFile(const std::string& id, const std::string& name, bool executable,
                                    const Source& source) {
  const auto draft = TRY(Find(id));
  TRY(CheckRelativeName(name));
  TRY(draft->MakeRoom(Path(name).parent_path()));
  TRY(draft->Count());
  const Path path = draft->folder.path() / name;
  if (unlink(path.c_str()) != 0 && errno == EISDIR) return Draft::Clash(name);
  const Fd file = TRY(OpenFile(path, O_WRONLY | O_CREAT | O_TRUNC, executable ? 0755 : 0644));
  uint64_t counted = 0;
  auto size = Pump(source, [&](std::string_view bytes) -> Status {
    counted += bytes.size();
    if ((draft->bytes += bytes.size()) > kMaxBytes) {
      return Fail(Fault::kBadInput, "an upload holds at most ", FormatSize(kMaxBytes));
    }
    struct statvfs disk {};
    if (fstatvfs(file.get(), &disk) == 0 && disk.f_bavail * disk.f_frsize < spare_disk_bytes_) {
      return Fail(Fault::kNoSpace, "the server's disk is nearly full");
    }
    return WriteAll(file.get(), bytes);
  });
  if (size) return size;
  // A file that broke off can be sent again.
  unlink(path.c_str());
  draft->bytes -= counted;
  --draft->entries;
  return size;
}

Status Uploads::AddFolder(const std::string& id, const std::string& name) {
  const auto draft = TRY(Find(id));
  TRY(CheckRelativeName(name));
  return draft->MakeRoom(name);
}

Expected<TempFolder> Uploads::Take(const std::string& id) {
  if (id.empty()) return TempFolder::Create(scratch_);
  const auto draft = TRY(Find(id));
  const std::lock_guard lock(mutex_);
  if (draft.use_count() > 2 || drafts_.erase(id) == 0) {
    return Fail(Fault::kConflict, "the upload is in use by another request");
  }
  return std::move(draft->folder);
}

void Uploads::DropStale() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, draft] : drafts_) {
    if (draft.use_count() > 1) draft->last_used = Now();
  }
  std::erase_if(drafts_, [](const auto& entry) { return Now() - entry.second->last_used > 1h; });
}

}  // namespace blastcell::jobs
