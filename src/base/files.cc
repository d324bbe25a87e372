#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace blastcell {
namespace {

Path FolderOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

Sink SinkTo(int fd) {
  return [fd](std::string_view bytes) { return WriteAll(fd, bytes); };
}

Source SourceFrom(int fd) {
  return [fd](std::span<char> into) { return ReadSome(fd, into); };
}

Source SourceFrom(std::string_view bytes) {
  return [bytes](std::span<char> into) mutable -> Expected<size_t> {
    const size_t count = bytes.copy(into.data(), into.size());
    bytes.remove_prefix(count);
    return count;
  };
}

Expected<uint64_t> Pump(const Source& source, const Sink& sink) {
  std::string chunk(128 << 10, '\0');
  uint64_t total = 0;
  while (const size_t count = TRY(source(chunk))) {
    TRY(sink({chunk.data(), count}));
    total += count;
  }
  return total;
}

Expected<Fd> OpenFile(const Path& path, int flags, mode_t mode) {
  Fd file(TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC, mode)));
  if (file) return file;
  if (errno == ENOENT) return Fail(Fault::kNotFound, path, ": no such file or folder");
  return FailErrno("cannot open ", path);
}

Expected<std::string> ReadFile(const Path& path, size_t limit) {
  const Fd file = TRY(OpenFile(path, O_RDONLY));
  auto bytes = ReadToEnd(file.get(), limit);
  if (!bytes) return Within(path, bytes.error());
  return bytes;
}

Status WriteFile(const Path& path, std::string_view bytes, mode_t mode) {
  const Fd file = TRY(OpenFile(path, O_WRONLY | O_CREAT | O_TRUNC, mode));
  if (auto written = WriteAll(file.get(), bytes); !written) return Within(path, written.error());
  return {};
}

Status ReplaceFile(const Path& path, std::string_view bytes, mode_t mode) {
  const Path draft = Cat(path, ".", gettid(), ".part");
  Status done = WriteFile(draft, bytes, mode).and_then([&] { return SyncPath(draft); });
  if (done && rename(draft.c_str(), path.c_str()) != 0) done = FailErrno("cannot write ", path);
  if (done) return SyncPath(FolderOf(path));
  unlink(draft.c_str());
  return done;
}

Status MakeFolders(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) return FailWithCode(error.value(), Cat("cannot create ", path));
  return {};
}

Status MakePrivateFolders(const Path& path) {
  Path above;
  for (const Path& part : path) {
    above /= part;
    if (!Exists(above) && mkdir(above.c_str(), 0700) != 0 && errno != EEXIST) {
      return FailErrno("cannot create ", path);
    }
  }
  return MakeFolders(path);  // Which fails if it is no folder.
}

Status LinkOrCopy(const Path& source, const Path& target) {
  TRY(MakeFolders(target.parent_path()));
  std::error_code error;
  if (link(source.c_str(), target.c_str()) != 0) std::filesystem::copy_file(source, target, error);
  return error ? Status(FailWithCode(error.value(), Cat("cannot write ", target))) : Status();
}

Status SyncPath(const Path& path) {
  const Fd file = TRY(OpenFile(path, O_RDONLY));
  if (fsync(file.get()) != 0) return FailErrno("cannot flush ", path);
  return {};
}

Expected<std::vector<std::filesystem::directory_entry>> WalkTree(const Path& root) {
  std::vector<std::filesystem::directory_entry> entries;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(root, error), end; at != end;
       at.increment(error)) {
    const std::filesystem::file_type type = at->symlink_status(error).type();
    if (type == std::filesystem::file_type::regular ||
        type == std::filesystem::file_type::directory)
      entries.push_back(*at);
  }
  if (error) return FailWithCode(error.value(), Cat("cannot read ", root));
  return entries;
}

Status SyncTree(const Path& root) {
  const auto entries = TRY(WalkTree(root));
  if (entries.size() > 200) {  // One flush of the filesystem is then the cheaper.
    const Fd folder = TRY(OpenFile(root, O_RDONLY));
    if (syncfs(folder.get()) != 0) return FailErrno("cannot flush ", root);
    return {};
  }
  for (const auto& entry : entries) TRY(SyncPath(entry.path()));
  return SyncPath(root);
}

void RemoveTree(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

bool Exists(const Path& path) { return access(path.c_str(), F_OK) == 0; }

Expected<Fd> UnnamedFile(const Path& folder) { return OpenFile(folder, O_RDWR | O_TMPFILE); }

Status NameFile(int fd, const Path& path) {
  if (fsync(fd) != 0) return FailErrno("cannot flush ", path);
  const std::string self = Cat("/proc/self/fd/", fd);
  if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    return FailErrno("cannot create ", path);
  }
  return SyncPath(FolderOf(path));
}

Expected<Fd> LockFile(const Path& path) {
  Fd file = TRY(OpenFile(path, O_RDWR | O_CREAT));
  if (TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX)) != 0) return FailErrno("cannot lock ", path);
  return file;
}

Expected<TempFolder> TempFolder::Create(const Path& parent) {
  std::string name = parent / "tmp-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return FailErrno("cannot create a folder in ", parent);
  return TempFolder(name);
}

bool TempFolder::IsOne(const Path& path) {
  const std::string name = path.filename();
  struct stat info {};
  return name.starts_with("tmp-") && name.size() == sizeof "tmp-XXXXXX" - 1 &&
         lstat(path.c_str(), &info) == 0 && (info.st_mode & (S_IFMT | 0777)) == (S_IFDIR | 0700);
}

TempFolder::~TempFolder() {
  if (!path_.empty()) RemoveTree(path_);
}

Status TempFolder::MoveTo(const Path& target) {
  if (rename(path_.c_str(), target.c_str()) != 0) return FailErrno("cannot create ", target);
  path_.clear();
  return SyncPath(FolderOf(target));
}

}  // namespace blastcell
