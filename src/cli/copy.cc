#include "cli/copy.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/relative_name.h"
#include "base/text.h"
#include "cli/guest_command.h"
#include "server/client/messages/files.h"

namespace blastcell::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxDepth = 64;
constexpr uint64_t kMaxEntries = 1'000'000;

Failure BadLocalPath(const Error& error) { return Fail(Fault::kBadInput, error.message); }

Path LastName(const Path& path) {
  const Path normal = path.lexically_normal();
  return normal.has_filename() ? normal.filename() : normal.parent_path().filename();
}

class Copier {
 public:
  Copier(client::Client& api, const std::string& id) : api_(api), base_(SandboxPath(id)) {}

  Status In(const Path& local, Path remote) {
    if (local == "-") return Put(STDIN_FILENO, remote, 0644);
    const auto there = api_.Get<api::FileEntry>(Target("/stat", remote));
    if (!remote.has_filename() || (there && there->is_dir)) remote /= LastName(local);
    std::error_code error;
    if (!fs::is_directory(local, error)) return PutFile(local, remote);
    TRY(MakeGuestFolder(remote));
    for (fs::recursive_directory_iterator at(local, error), end; at != end; at.increment(error)) {
      const Path target = remote / at->path().lexically_relative(local);
      const fs::file_type type = at->symlink_status(error).type();
      if (type == fs::file_type::regular) {
        TRY(PutFile(at->path(), target));
      } else if (type != fs::file_type::directory) {
        Say(Cat("skipped ", at->path(), ": not a regular file"));
      } else if (fs::is_empty(at->path(), error)) {
        TRY(MakeGuestFolder(target));
      }
    }
    if (error) return Fail(Fault::kBadInput, local, ": ", Lower(error.message()));
    return {};
  }

  Status Out(const Path& remote, Path local) {
    if (local == "-") return Get(remote, STDOUT_FILENO);
    if (std::error_code ignored; !local.has_filename() || fs::is_directory(local, ignored)) {
      local /= LastName(remote);
    }
    const auto entry = TRY(api_.Get<api::FileEntry>(Target("/stat", remote)));
    return entry.is_dir ? GetFolder(remote, local, 0) : GetFile(remote, local);
  }

  uint64_t bytes = 0;

 private:
  [[nodiscard]] std::string Target(const char* route, const Path& path) const {
    return client::WithQuery(Cat(base_, "/fs", route), api::PathQuery{path});
  }

  Status MakeGuestFolder(const Path& path) {
    api::ExecRequest request;
    request.cmd = "mkdir -p " + ShellQuote(path.native());
    const auto done = TRY(api_.Post<api::ExecResult>(base_ + "/exec", request));
    if (done.exit_code == 0) return {};
    return Fail(Fault::kBadInput, Trim(done.stderr_));
  }

  Status Put(int fd, const Path& remote, mode_t mode) {
    const api::WriteQuery query{{remote}, Cat(mode >> 6 & 7, mode >> 3 & 7, mode & 7)};
    const std::string target = client::WithQuery(base_ + "/fs", query);
    bytes += TRY(api_.Upload<api::WrittenFile>("PUT", target, SourceFrom(fd))).bytes;
    return {};
  }

  Status PutFile(const Path& local, const Path& remote) {
    const auto file = OpenFile(local, O_RDONLY);
    if (!file) return BadLocalPath(file.error());
    struct stat info {};
    fstat(file->get(), &info);
    return Put(file->get(), remote, info.st_mode);
  }

  Status Get(const Path& remote, int fd) {
    return api_.Download(Target("", remote), [&](std::string_view chunk) {
      bytes += chunk.size();
      return WriteAll(fd, chunk);
    });
  }

  // What leaves a guest is never executable.
  Status GetFile(const Path& remote, const Path& local) {
    return SaveAs(local, [&](int fd) { return Get(remote, fd); });
  }

  Status GetFolder(const Path& remote, const Path& local, int depth) {
    if (depth > kMaxDepth) return Fail(Fault::kBadInput, "deeper than ", kMaxDepth, " folders");
    if (const Status made = MakePrivateFolders(local); !made) return BadLocalPath(made.error());
    const auto listing = TRY(api_.Get<api::FolderListing>(Target("/dir", remote)));
    for (const api::FileEntry& entry : listing.entries) {
      if (++entries_ > kMaxEntries) return Fail(Fault::kBadInput, "over ", kMaxEntries, " files");
      const std::string name = http::Unescape(entry.escaped_name);
      const bool plain = CheckRelativeName(name) && name.find('/') == std::string::npos;
      if (std::error_code ignored; !plain || fs::is_symlink(local / name, ignored)) {
        Say(Cat("skipped ", remote, "/", name, ": it would land outside the folder"));
      } else if (entry.is_dir) {
        TRY(GetFolder(remote / name, local / name, depth + 1));
      } else if (entry.mode.starts_with('-')) {
        TRY(GetFile(remote / name, local / name));
      } else {
        Say(Cat("skipped ", remote / name, ": not a regular file"));
      }
    }
    return {};
  }

  client::Client& api_;
  std::string base_;
  uint64_t entries_ = 0;
};

// The position of the colon in ID:/PATH, or npos for a local path.
size_t GuestColon(const std::string& word) {
  const size_t colon = word.find(':');
  return colon > 0 && colon < word.find('/') && !Exists(word) ? colon : std::string::npos;
}

}  // namespace

Expected<uint64_t> Copy(client::Client& api, const std::string& from, const std::string& to) {
  const bool inward = GuestColon(to) != std::string::npos;
  if (inward == (GuestColon(from) != std::string::npos)) {
    return Fail(Fault::kBadInput, "exactly one side must be ID:/PATH");
  }
  const std::string& guest = inward ? to : from;
  const size_t colon = GuestColon(guest);
  Copier copier(api, guest.substr(0, colon));
  TRY(inward ? copier.In(from, to.substr(colon + 1)) : copier.Out(from.substr(colon + 1), to));
  return copier.bytes;
}

Status SaveAs(const Path& path, const std::function<Status(int fd)>& write) {
  if (std::error_code ignored; fs::is_other(path, ignored)) {  // Such as /dev/null, or a pipe.
    const Fd device = TRY(OpenFile(path, O_WRONLY));
    return write(device.get());
  }
  const Path draft = path.parent_path() / Cat(".blastcell-", getpid(), ".part");
  const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return BadLocalPath(FailErrno("cannot write ", path).value());
  const OnInterrupt tidy([&] { unlink(draft.c_str()); });
  Status done = write(file.get());
  if (done && rename(draft.c_str(), path.c_str()) != 0) {
    done = BadLocalPath(FailErrno("cannot write ", path).value());
  }
  if (!done) unlink(draft.c_str());
  return done;
}

}  // namespace blastcell::cli
