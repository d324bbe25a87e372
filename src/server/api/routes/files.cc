// A guest's files, streamed.
#include "server/client/messages/files.h"

#include <sys/stat.h>

#include "base/hash.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

constexpr uint64_t kMaxGuestFileBytes = uint64_t{64} << 30;

Expected<std::string> AbsolutePath(const PathQuery& query) {
  if (query.path.starts_with('/') && query.path.find('\0') == std::string::npos) return query.path;
  return Fail(Fault::kBadInput, "'", Printable(query.path), "' is not an absolute path");
}

// As `ls -l` writes it.
std::string ModeText(uint32_t mode) {
  std::string text(1, "?pc?d?b?-?l?s???"[(mode & S_IFMT) >> 12]);
  for (int bit = 0; bit < 9; ++bit) text += (mode & (0400 >> bit)) != 0 ? "rwx"[bit % 3] : '-';
  return text;
}

FileEntry FileEntryOf(const sandbox::FileInfo& info) {
  FileEntry entry{.name = ValidUtf8(info.name),
                  .escaped_name = http::Escape(info.name),
                  .is_dir = S_ISDIR(info.mode),
                  .size = info.size,
                  .mode = ModeText(info.mode),
                  .permissions = info.mode & 07777,
                  .mtime = info.mtime,
                  .uid = info.uid};
  if (S_ISLNK(info.mode)) entry.target = ValidUtf8(info.target);
  return entry;
}

Status ReadGuestFile(Call& call, sandbox::Sandbox& box, Query<PathQuery> query) {
  const std::string path = TRY(AbsolutePath(*query));
  TRY(GetFile(box, path, call.ReplyAttachment(), kMaxGuestFileBytes));
  return {};
}

Expected<WrittenFile> WriteGuestFile(Call& call, sandbox::Sandbox& box, Query<WriteQuery> query) {
  sandbox::NewFile file;
  file.path = TRY(AbsolutePath(*query));
  file.owner = query->owner;
  const auto mode = ParseInteger(query->mode, 8);
  if (!mode || *mode < 0 || *mode > 07777) {
    return Fail(Fault::kBadInput, "the mode must be in octal, such as 755");
  }
  file.mode = *mode;
  Hasher hasher;
  const Source body = call.Upload(kMaxGuestFileBytes);
  const uint64_t size = TRY(PutFile(box, file, [&](std::span<char> into) {
    auto count = body(into);
    if (count) hasher.Add({into.data(), *count});
    return count;
  }));
  return WrittenFile{ValidUtf8(file.path), size, hasher.Finish()};
}

Status RemoveGuestPath(sandbox::Sandbox& box, Query<PathQuery> query) {
  return RemovePath(box, TRY(AbsolutePath(*query)));
}

Expected<FileEntry> StatGuestFile(sandbox::Sandbox& box, Query<PathQuery> query) {
  const std::string path = TRY(AbsolutePath(*query));
  sandbox::FileInfo info = TRY(StatFile(box, path));
  info.name = Path(path).filename();
  return FileEntryOf(info);
}

Expected<FolderListing> ListGuestFolder(sandbox::Sandbox& box, Query<PathQuery> query) {
  const std::string path = TRY(AbsolutePath(*query));
  FolderListing listing{.path = ValidUtf8(path)};
  for (const sandbox::FileInfo& info : TRY(ListFolder(box, path))) {
    listing.entries.push_back(FileEntryOf(info));
  }
  return listing;
}

}  // namespace

void AddFilesRoutes(Router& router) {
  const auto add = [&](Route route, auto handler) {
    route.path = "/v1/sandboxes/{id}/fs" + route.path;
    route.role = Role::kSubmit;
    router.Add(std::move(route), handler);
  };
  add({.method = "GET", .summary = "Read a regular file", .media = kOctetStream}, ReadGuestFile);
  add({.method = "PUT", .summary = "Write a file, and the folders above it", .upload = true},
      WriteGuestFile);
  add({.method = "DELETE", .summary = "Remove a file or a whole folder", .status = 204},
      RemoveGuestPath);
  add({.method = "GET", .path = "/stat", .summary = "Describe a file"}, StatGuestFile);
  add({.method = "GET", .path = "/dir", .summary = "List a folder"}, ListGuestFolder);
}

}  // namespace blastcell::api
