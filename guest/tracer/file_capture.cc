#include "guest/tracer/file_capture.h"

#include <fcntl.h>
#include <sys/fanotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "guest/tracer/process_memory.h"
#include "guest/tracer/records.h"

namespace blastcell::guest {
namespace {

constexpr size_t kMaxHeld = 200;
constexpr uint64_t kMaxFiles = 256;
constexpr uint64_t kMaxFileBytes = 16 << 20;
constexpr uint64_t kMaxBytes = 64 << 20;
constexpr uint64_t kMaxProcesses = 2000;
constexpr uint64_t kMaxMemoryBytes = 1 << 30;  // Of all processes together.
constexpr uint64_t kPiece = 32 << 10;

std::string PathOf(int fd) {
  std::string path(4096, '\0');
  path.resize(
      std::max<ssize_t>(0, readlink(Cat("/proc/self/fd/", fd).c_str(), path.data(), path.size())));
  constexpr std::string_view kGone = " (deleted)";
  if (path.ends_with(kGone)) path.resize(path.size() - kGone.size());
  return path;
}

bool IsDeleted(int fd) {
  struct stat info {};
  return fstat(fd, &info) == 0 && info.st_nlink == 0;
}

}  // namespace

Expected<FileCapture> FileCapture::Create() {
  FileCapture capture;
  capture.notify_.Reset(fanotify_init(FAN_CLASS_NOTIF | FAN_CLOEXEC | FAN_NONBLOCK,
                                      O_RDONLY | O_CLOEXEC | O_NOATIME | O_NONBLOCK));
  if (!capture.notify_) return FailErrno("cannot watch files with fanotify");
  return capture;
}

Status FileCapture::Start() {
  files_left_ = kMaxFiles;
  bytes_left_ = kMaxBytes;
  processes_left_ = kMaxProcesses;
  memory_left_ = kMaxMemoryBytes;
  missed_ = 0;
  struct stat root {};
  if (stat("/", &root) != 0) return FailErrno("cannot examine /");
  root_device_ = root.st_dev;
  for (const char* mount : {"/", "/tmp", "/run", "/dev", "/dev/shm"}) {
    if (fanotify_mark(notify_.get(), FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FAN_CLOSE_WRITE, AT_FDCWD,
                      mount) != 0 &&
        errno != ENOENT) {
      return FailErrno("cannot watch ", mount);
    }
  }
  return {};
}

void FileCapture::Unwatch() {
  fanotify_mark(notify_.get(), FAN_MARK_FLUSH | FAN_MARK_FILESYSTEM, 0, AT_FDCWD, "/");
}

void FileCapture::Hold(Fd fd, uint32_t pid, int origin) {
  struct stat info {};
  if (fstat(fd.get(), &info) != 0 || !S_ISREG(info.st_mode)) return;
  const auto same = [&](const File& file) {
    return file.inode == info.st_ino && file.device == info.st_dev;
  };
  if (std::ranges::any_of(held_, same)) return;
  if (origin == 0 && info.st_dev != root_device_) origin = BC_FROM_TMPFS;
  if (info.st_nlink == 0) deletion_ = true;
  held_.push_back({std::move(fd), pid, origin, info.st_dev, info.st_ino});
  if (held_.size() > kMaxHeld) {
    Release(std::move(held_.front()));
    held_.pop_front();
  }
}

void FileCapture::Release(File file) {
  struct stat info {};
  if (fstat(file.fd.get(), &info) != 0 || info.st_size == 0) return;
  if (info.st_nlink == 0 && file.origin <= BC_FROM_TMPFS) file.origin = BC_FROM_DELETED;
  if (file.origin == 0) return;
  file.true_size = info.st_size;
  file.size = std::min({file.true_size, kMaxFileBytes, bytes_left_});
  if (files_left_ == 0 || file.size == 0) {
    ++missed_;
    Unwatch();
    return;
  }
  --files_left_;
  bytes_left_ -= file.size;
  file.path = PathOf(file.fd.get());
  queue_.push_back(std::move(file));
}

void FileCapture::HoldMemfd(uint32_t pid, int64_t fd) {
  // By now the number may stand for something else, which must not be opened.
  const Fd handle(open(Cat("/proc/", pid, "/fd/", fd).c_str(), O_PATH | O_CLOEXEC));
  auto file = handle && PathOf(handle.get()).starts_with("/memfd:")
                  ? OpenFile(Cat("/proc/self/fd/", handle.get()), O_RDONLY | O_NONBLOCK)
                  : Fail(Fault::kNotFound, "closed");
  if (file) {
    Hold(std::move(*file), pid, BC_FROM_MEMFD);
  } else {
    ++missed_;
  }
}

void FileCapture::CopyMemory(uint32_t pid, uint32_t thread) {
  auto copy = CopyProcessMemory(thread, processes_left_ == 0 ? 0 : memory_left_);
  if (!copy || copy->cut) ++missed_;
  if (!copy || copy->size == 0) return;
  --processes_left_;
  memory_left_ -= copy->size;
  File& file = queue_.emplace_back(File{std::move(copy->file), pid, BC_FROM_MEMORY});
  file.size = file.true_size = copy->size;
}

void FileCapture::Collect() {
  std::array<fanotify_event_metadata, 32> events{};
  const pid_t own = getpid();
  ssize_t size = 0;
  while ((size = read(notify_.get(), events.data(), sizeof events)) > 0) {
    for (const auto& event : std::span(events).first(size / sizeof events[0])) {
      Fd fd(event.fd);
      if (!fd) ++missed_;
      if (fd && event.pid != 1 && event.pid != own) Hold(std::move(fd), event.pid, 0);
    }
  }
  if (!std::exchange(deletion_, false)) return;
  for (File& file : held_) {
    if (file.origin != BC_FROM_MEMFD && IsDeleted(file.fd.get())) Release(std::exchange(file, {}));
  }
  std::erase_if(held_, [](const File& file) { return !file.fd; });
}

void FileCapture::Stop() {
  Collect();
  for (File& file : held_) Release(std::move(file));
  held_.clear();
}

void FileCapture::Send(std::string& out, size_t size) {
  std::string piece;
  while (!queue_.empty() && out.size() < size) {
    File& file = queue_.front();
    piece.assign(std::min(kPiece, file.size - file.sent), '\0');
    if (!ReadAt(file.fd.get(), piece, file.sent)) {  // It has shrunk.
      ++missed_;
      queue_.pop_front();
      continue;
    }
    bc_event event{.kind = BC_CONTENT, .pid = file.pid};
    event.a = file.sent;
    event.b = file.size;
    event.c = file.origin;
    event.d = file.true_size;
    AppendRecord(out, event, file.path, piece);
    file.sent += piece.size();
    if (file.sent == file.size) queue_.pop_front();
  }
}

}  // namespace blastcell::guest
