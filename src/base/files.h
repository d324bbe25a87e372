#pragma once
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/fd.h"

namespace blastcell {

using Path = std::filesystem::path;

// Streams of bytes. A Source fills the buffer and returns the count, 0 at its end.
using Sink = std::function<Status(std::string_view)>;
using Source = std::function<Expected<size_t>(std::span<char>)>;
Sink SinkTo(int fd);                        // Borrows the descriptor.
Source SourceFrom(int fd);                  // Borrows the descriptor.
Source SourceFrom(std::string_view bytes);  // Borrows the bytes.
Expected<uint64_t> Pump(const Source& source, const Sink& sink);

// A missing file is kNotFound.
Expected<Fd> OpenFile(const Path& path, int flags, mode_t mode = 0600);
Expected<std::string> ReadFile(const Path& path, size_t limit = 64 << 20);
Status WriteFile(const Path& path, std::string_view bytes, mode_t mode = 0644);
// After a crash the file holds either its old or its new content.
Status ReplaceFile(const Path& path, std::string_view bytes, mode_t mode = 0644);
Status MakeFolders(const Path& path);
Status MakePrivateFolders(const Path& path);  // Those that are new are the owner's alone.
// A hard link where that is possible. It makes the folders above `target`.
Status LinkOrCopy(const Path& source, const Path& target);
Status SyncPath(const Path& path);  // fsync of a file or a folder.
// Every regular file and folder below `root`, and their fsync.
Expected<std::vector<std::filesystem::directory_entry>> WalkTree(const Path& root);
Status SyncTree(const Path& root);
void RemoveTree(const Path& path);
bool Exists(const Path& path);

// A file with no name on `folder`'s filesystem: it vanishes with its last descriptor, also after
// a crash, unless NameFile makes it durable under a name.
Expected<Fd> UnnamedFile(const Path& folder);
Status NameFile(int fd, const Path& path);

// Blocks until this descriptor holds the file's exclusive lock; closing it lets go.
Expected<Fd> LockFile(const Path& path);

// Owns a new folder and removes it with all that it holds.
class TempFolder {
 public:
  static Expected<TempFolder> Create(const Path& parent);
  static bool IsOne(const Path& path);  // By its name and mode, also if its owner has died.
  TempFolder(TempFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TempFolder();
  [[nodiscard]] const Path& path() const { return path_; }
  // Renames the folder, which is then no longer removed.
  Status MoveTo(const Path& target);

 private:
  explicit TempFolder(Path path) : path_(std::move(path)) {}
  Path path_;
};

}  // namespace blastcell
