#include <dirent.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>

#include "base/files.h"
#include "base/wire.h"
#include "guest/agent/accounts.h"
#include "guest/agent/target.h"
#include "guest/agent/task.h"

namespace blastcell::guest {
namespace {

using protocol::FileInfo;
using protocol::FileRequest;

class PutTask final : public Task {
 public:
  PutTask(Address address, FileRequest request) : Task(address), request_(std::move(request)) {
    const auto owner = FindAccount(request_.owner);
    if (!owner) {
      Refuse(EINVAL, owner.error().message);
    } else if (!OpenDraft(*owner)) {
      RefuseErrno("cannot write " + request_.path);
    }
  }
  ~PutTask() override {
    const TargetRoot root;
    if (!draft_.empty()) unlink(draft_.c_str());
  }

  void Advance() override {
    if (!Feed(file_.get())) return RefuseErrno("cannot write " + request_.path);
    if (!input_closed_) return;
    file_.Reset();
    const TargetRoot root;
    if (rename(draft_.c_str(), request_.path.c_str()) != 0) {
      return RefuseErrno("cannot write " + request_.path);
    }
    draft_.clear();
    Finish();
  }

 private:
  static bool MakeOwnedFolders(const Path& folder, const Account& owner) {
    if (folder.empty() || Exists(folder)) return true;
    return MakeOwnedFolders(folder.parent_path(), owner) && mkdir(folder.c_str(), 0755) == 0 &&
           chown(folder.c_str(), owner.uid, owner.gid) == 0;
  }

  bool OpenDraft(const Account& owner) {
    const Path folder = Path(request_.path).parent_path();
    if (!MakeOwnedFolders(folder, owner)) return false;
    std::string draft = folder / ".upload-XXXXXX";
    file_.Reset(mkostemp(draft.data(), O_CLOEXEC));
    if (!file_) return false;
    draft_ = draft;
    return fchown(file_.get(), owner.uid, owner.gid) == 0 &&
           fchmod(file_.get(), request_.mode) == 0;
  }

  FileRequest request_;
  std::string draft_;
  Fd file_;
};

class GetTask final : public Task {
 public:
  GetTask(Address address, std::string path)
      : Task(address),
        path_(std::move(path)),
        file_(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) {
    struct stat status {};
    if (!file_ || fstat(file_.get(), &status) != 0) {
      RefuseErrno("cannot read " + path_);
    } else if (!S_ISREG(status.st_mode)) {
      Refuse(EINVAL, path_ + " is not a regular file");
    }
  }

  void Advance() override {
    while (room() > 0) {
      if (Forward(file_, protocol::kData) > 0) continue;
      // A file of the kernel's that would block has nothing more for now, which counts as its end.
      return errno == 0 || errno == EAGAIN ? Finish() : RefuseErrno("cannot read " + path_);
    }
  }

 private:
  std::string path_;
  Fd file_;
};

bool Describe(int folder, const std::string& path, int flags, FileInfo& info) {
  struct stat status {};
  if (fstatat(folder, path.c_str(), &status, flags) != 0) return false;
  info = {Path(path).filename(), status.st_mode, static_cast<uint64_t>(status.st_size),
          status.st_mtime, status.st_uid};
  if (S_ISLNK(status.st_mode)) {
    char target[PATH_MAX];
    const ssize_t length = readlinkat(folder, path.c_str(), target, sizeof target);
    info.target.assign(target, std::max<ssize_t>(length, 0));
  }
  return true;
}

// Each of these returns false with errno set.
bool Stat(const std::string& path, std::string& answer) {
  FileInfo info;
  if (!Describe(AT_FDCWD, path, 0, info)) return false;
  answer = wire::Encode(info);
  return true;
}

bool List(const std::string& path, std::string& answer) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) return false;
  protocol::Listing listing;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string name = entry->d_name;
    FileInfo info;
    if (name == "." || name == ".." ||
        !Describe(dirfd(folder.get()), name, AT_SYMLINK_NOFOLLOW, info)) {
      continue;
    }
    if (listing.entries.size() == protocol::kMaxListing) {
      errno = EOVERFLOW;
      return false;
    }
    listing.entries.push_back(std::move(info));
  }
  answer = wire::Encode(listing);
  return true;
}

bool Remove(const std::string& path) {
  std::error_code error;
  const bool removed = std::filesystem::remove_all(path, error) > 0 && !error;
  errno = error ? error.value() : ENOENT;
  return removed;
}

// Freezing, unlike sync, also moves the journal's content to its place on the disk.
bool Flush() {
  const Fd root(open("/", O_RDONLY | O_CLOEXEC));
  return ioctl(root.get(), FIFREEZE, 0) == 0 && ioctl(root.get(), FITHAW, 0) == 0;
}

// A request that is carried out at once, and whose answer may be long.
class QueryTask final : public Task {
 public:
  QueryTask(Address address, uint8_t type, const std::string& path) : Task(address) {
    const bool done = type == protocol::kStat     ? Stat(path, answer_)
                      : type == protocol::kList   ? List(path, answer_)
                      : type == protocol::kRemove ? Remove(path)
                                                  : Flush();
    if (!done) RefuseErrno(type == protocol::kFlush ? "cannot flush the disk" : path);
  }

  void Advance() override {
    if (SendSome(answer_)) Finish();
  }

 private:
  std::string answer_;
};

}  // namespace

TaskPtr NewFileTask(Address address, uint8_t type, FileRequest request) {
  if (type == protocol::kFlush) return std::make_unique<QueryTask>(address, type, "");
  const TargetRoot root;
  if (type == protocol::kPutFile) return std::make_unique<PutTask>(address, std::move(request));
  if (type == protocol::kGetFile) return std::make_unique<GetTask>(address, request.path);
  return std::make_unique<QueryTask>(address, type, request.path);
}

}  // namespace blastcell::guest
