// A guest's files, streamed.
#include <sys/stat.h>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

using sandbox::Sandbox;

constexpr uint64_t kMaxFileBytes = uint64_t{64} << 30;

Expected<std::string> PathOf(const Call& call) {
  std::string path = call.Query("path");
  if (path.starts_with('/') && path.find('\0') == std::string::npos) return path;
  return Fail(Fault::kBadInput, "'", Printable(path), "' is not an absolute path");
}

// As `ls -l` writes it.
std::string ModeText(uint32_t mode) {
  std::string text(1, "?pc?d?b?-?l?s???"[(mode & S_IFMT) >> 12]);
  for (int bit = 0; bit < 9; ++bit) text += (mode & (0400 >> bit)) != 0 ? "rwx"[bit % 3] : '-';
  return text;
}

Json EntryJson(const sandbox::FileInfo& info) {
  Json entry{{"name", ValidUtf8(info.name)}, {"escaped_name", http::Escape(info.name)},
             {"is_dir", S_ISDIR(info.mode)}, {"size", info.size},
             {"mode", ModeText(info.mode)},  {"permissions", info.mode & 07777},
             {"mtime", info.mtime},          {"uid", info.uid}};
  if (S_ISLNK(info.mode)) entry["target"] = ValidUtf8(info.target);
  return entry;
}

Status Read(Services&, Call& call, Sandbox& box) {
  const std::string path = TRY(PathOf(call));
  call.SetHeader("Content-Disposition", "attachment");
  TRY(GetFile(box, path, call.ReplyStream("application/octet-stream"), kMaxFileBytes));
  return {};
}

Status Write(Services&, Call& call, Sandbox& box) {
  sandbox::NewFile file;
  file.path = TRY(PathOf(call));
  file.owner = call.Query("owner", file.owner);
  const auto mode = ParseInteger(call.Query("mode", "644"), 8);
  if (!mode || *mode < 0 || *mode > 07777) {
    return Fail(Fault::kBadInput, "the mode must be in octal, such as 755");
  }
  file.mode = *mode;
  Hasher hasher;
  const Source body = call.Upload(kMaxFileBytes);
  const uint64_t size = TRY(PutFile(box, file, [&](std::span<char> into) {
    auto count = body(into);
    if (count) hasher.Add({into.data(), *count});
    return count;
  }));
  return call.Reply(200,
                    {{"path", ValidUtf8(file.path)}, {"bytes", size}, {"sha256", hasher.Finish()}});
}

Status Remove(Services&, Call& call, Sandbox& box) { return RemovePath(box, TRY(PathOf(call))); }

Status Stat(Services&, Call& call, Sandbox& box) {
  const std::string path = TRY(PathOf(call));
  sandbox::FileInfo info = TRY(StatFile(box, path));
  info.name = Path(path).filename();
  return call.Reply(200, EntryJson(info));
}

Status List(Services&, Call& call, Sandbox& box) {
  const std::string path = TRY(PathOf(call));
  Json entries = Json::array();
  for (const sandbox::FileInfo& info : TRY(ListFolder(box, path))) {
    entries.push_back(EntryJson(info));
  }
  return call.Reply(200, {{"path", ValidUtf8(path)}, {"entries", std::move(entries)}});
}

}  // namespace

void AddFilesRoutes(Router& router) {
  router.Define("FileEntry", R"({"properties": {"name": "string", "escaped_name": "string",
    "is_dir": "boolean", "size": "integer", "mode": "string", "permissions": "integer",
    "mtime": "integer", "uid": "integer", "target": "string"}})");
  const auto add = [&](Route route, Status (*handler)(Services&, Call&, Sandbox&)) {
    route.path = "/v1/sandboxes/{id}/fs" + route.path;
    route.role = Role::kSubmit;
    route.query = R"({"required": ["path"], "properties": {
      "path": {"type": "string", "maxLength": 4095})" +
                  route.query + "}}";
    router.Add(std::move(route), handler);
  };
  add({.method = "GET", .summary = "Read a regular file", .media = "application/octet-stream"},
      Read);
  add({.method = "PUT",
       .summary = "Write a file, and the folders above it",
       .query = R"(, "mode": "string", "owner": "string")",
       .upload = true,
       .reply = R"({"properties": {"path": "string", "bytes": "integer", "sha256": "string"}})"},
      Write);
  add({.method = "DELETE", .summary = "Remove a file or a whole folder", .status = 204}, Remove);
  add({.method = "GET", .path = "/stat", .summary = "Describe a file", .reply = "FileEntry"}, Stat);
  add({.method = "GET",
       .path = "/dir",
       .summary = "List a folder",
       .reply = R"({"properties": {"path": "string", "entries": "[FileEntry]"}})"},
      List);
}

}  // namespace blastcell::api
