#include "engine/vmm/firecracker/file_server.h"

#define FUSE_USE_VERSION 35
#include <fuse_lowlevel.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <map>
#include <optional>
#include <thread>

#include "base/hash.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"

namespace blastcell::vmm {
namespace {

constexpr int kWorkers = 8;
constexpr double kForever = 1e9;  // Seconds for which the kernel may cache what never changes.

// The folders and files, by inode number.
class Tree {
 public:
  struct Node {
    ServedFilePtr file;  // Null for a folder.
    std::map<std::string, fuse_ino_t> children;
    int names = 0;
  };

  Tree() { nodes_[FUSE_ROOT_ID]; }

  fuse_ino_t Add(fuse_ino_t parent, const std::string& name, ServedFilePtr file) {
    const std::string key = file ? file->content_key() : "";
    const std::lock_guard lock(mutex_);
    // The kernel keeps a page cache for each inode number, also while no VM uses it.
    const fuse_ino_t inode =
        key.empty() ? ++last_ : uint64_t{1} << 63 | *ParseInteger(Sha256(key).substr(0, 15), 16);
    nodes_[inode].file = std::move(file);
    ++nodes_[inode].names;
    nodes_[parent].children[name] = inode;
    return inode;
  }

  void RemoveFolder(const std::string& name) {
    const std::lock_guard lock(mutex_);
    const fuse_ino_t folder = nodes_[FUSE_ROOT_ID].children.extract(name).mapped();
    for (const auto& [child, inode] : nodes_[folder].children) {
      if (--nodes_[inode].names == 0) nodes_.erase(inode);
    }
    nodes_.erase(folder);
  }

  fuse_ino_t Child(fuse_ino_t parent, const std::string& name) {
    const std::lock_guard lock(mutex_);
    const auto folder = nodes_.find(parent);
    if (folder == nodes_.end() || !folder->second.children.contains(name)) return 0;
    return folder->second.children[name];
  }

  // No value for a missing inode, and null for a folder.
  std::optional<ServedFilePtr> Find(fuse_ino_t inode) {
    const std::lock_guard lock(mutex_);
    const auto found = nodes_.find(inode);
    return found == nodes_.end() ? std::nullopt : std::optional(found->second.file);
  }

 private:
  std::mutex mutex_;
  std::map<fuse_ino_t, Node> nodes_;
  fuse_ino_t last_ = FUSE_ROOT_ID;
};

Tree& TreeOf(fuse_req_t request) { return *static_cast<Tree*>(fuse_req_userdata(request)); }

// Answers the request with an error if there is no such file.
ServedFilePtr FileOf(fuse_req_t request, fuse_ino_t inode) {
  ServedFilePtr file = TreeOf(request).Find(inode).value_or(nullptr);
  if (!file) fuse_reply_err(request, ENOENT);
  return file;
}

bool IsConstant(const ServedFilePtr& file) { return file && !file->content_key().empty(); }

bool Refused(fuse_req_t request, const Status& status) {
  if (status) return false;
  const Fault fault = status.error().fault;
  fuse_reply_err(request, fault == Fault::kNoSpace    ? ENOSPC
                          : fault == Fault::kBadInput ? EPERM
                                                      : EIO);
  return true;
}

fuse_entry_param Describe(fuse_ino_t inode, const ServedFilePtr& file) {
  fuse_entry_param entry{.ino = inode, .entry_timeout = kForever};
  entry.attr_timeout = !file || IsConstant(file) ? kForever : 0;
  entry.attr.st_ino = inode;
  entry.attr.st_mode = !file ? S_IFDIR | 0500 : IsConstant(file) ? S_IFREG | 0400 : S_IFREG | 0600;
  entry.attr.st_nlink = 1;
  entry.attr.st_uid = geteuid();
  entry.attr.st_gid = getegid();
  entry.attr.st_size = file ? static_cast<off_t>(file->size()) : 0;
  return entry;
}

void Lookup(fuse_req_t request, fuse_ino_t parent, const char* name) {
  const fuse_ino_t inode = TreeOf(request).Child(parent, name);
  const auto file = TreeOf(request).Find(inode);
  if (!file) return (void)fuse_reply_err(request, ENOENT);
  const fuse_entry_param entry = Describe(inode, *file);
  fuse_reply_entry(request, &entry);
}

void GetAttributes(fuse_req_t request, fuse_ino_t inode, fuse_file_info* /*open*/) {
  const auto file = TreeOf(request).Find(inode);
  if (!file) return (void)fuse_reply_err(request, ENOENT);
  const fuse_entry_param entry = Describe(inode, *file);
  fuse_reply_attr(request, &entry.attr, entry.attr_timeout);
}

void SetAttributes(fuse_req_t request, fuse_ino_t inode, struct stat* wanted, int which,
                   fuse_file_info* open) {
  const ServedFilePtr file = FileOf(request, inode);
  if (!file) return;
  if (IsConstant(file) || (which & FUSE_SET_ATTR_SIZE) == 0)
    return (void)fuse_reply_err(request, EPERM);
  if (!Refused(request, file->Resize(wanted->st_size))) GetAttributes(request, inode, open);
}

void Open(fuse_req_t request, fuse_ino_t inode, fuse_file_info* open) {
  const ServedFilePtr file = FileOf(request, inode);
  if (!file) return;
  const bool constant = IsConstant(file);
  // Its page cache is other guests' memory, so it must never be mapped writable or truncated.
  if (constant && (open->flags & (O_ACCMODE | O_TRUNC)) != O_RDONLY) {
    return (void)fuse_reply_err(request, EROFS);
  }
  if ((open->flags & O_TRUNC) != 0 && Refused(request, file->Resize(0))) return;
  open->keep_cache = constant ? 1 : 0;
  open->direct_io = constant ? 0 : 1;
  fuse_reply_open(request, open);
}

void Read(fuse_req_t request, fuse_ino_t inode, size_t length, off_t offset, fuse_file_info*) {
  const ServedFilePtr file = FileOf(request, inode);
  if (!file) return;
  const uint64_t size = file->size();
  const uint64_t first = std::min<uint64_t>(offset, size);
  std::string bytes(std::min(length, size - first), '\0');
  if (!Refused(request, file->Read(first, bytes)))
    fuse_reply_buf(request, bytes.data(), bytes.size());
}

void Write(fuse_req_t request, fuse_ino_t inode, const char* bytes, size_t length, off_t offset,
           fuse_file_info*) {
  const ServedFilePtr file = FileOf(request, inode);
  if (file && !Refused(request, file->Write(offset, {bytes, length})))
    fuse_reply_write(request, length);
}

class FuseServer final : public FileServer, public std::enable_shared_from_this<FuseServer> {
 public:
  ~FuseServer() override {
    stop_writer_.Reset();
    for (std::thread& worker : workers_) worker.join();
    if (session_ != nullptr) fuse_session_destroy(session_);
  }

  Status Mount() {
    auto [ours, theirs] = TRY(SocketPair(SOCK_SEQPACKET));
    mounter_.emplace(TRY(Process::Start({.argv = {Libexec("blastcell-mounter")},
                                         .clean_env = true,
                                         .fds = {-1, -1, -1, theirs.get()}})));
    theirs.Reset();
    to_mounter_ = std::move(ours);
    Fd device = TRY(ReceiveDescriptor());
    SetNonBlocking(device.get());
    std::tie(stop_reader_, stop_writer_) = TRY(Pipe());

    static constexpr fuse_lowlevel_ops kOperations{.lookup = Lookup,
                                                   .getattr = GetAttributes,
                                                   .setattr = SetAttributes,
                                                   .open = Open,
                                                   .read = Read,
                                                   .write = Write};
    char name[] = "blastcell";
    char* words[] = {name, nullptr};
    fuse_args arguments = FUSE_ARGS_INIT(1, words);
    session_ = fuse_session_new(&arguments, &kOperations, sizeof kOperations, &tree_);
    fuse_opt_free_args(&arguments);
    if (session_ == nullptr ||
        fuse_session_mount(session_, Cat("/dev/fd/", device.get()).c_str()) != 0) {
      return Fail(Fault::kLab, "cannot start the FUSE server");
    }
    device.Release();
    for (int n = 0; n < kWorkers; ++n) workers_.emplace_back(&FuseServer::Work, this);
    return {};
  }

  std::unique_ptr<Folder> NewFolder() override {
    return std::make_unique<OwnFolder>(shared_from_this());
  }

 private:
  class OwnFolder final : public Folder {
   public:
    explicit OwnFolder(std::shared_ptr<FuseServer> server)
        : server_(std::move(server)), inode_(server_->tree_.Add(FUSE_ROOT_ID, name_, nullptr)) {}
    ~OwnFolder() override { server_->tree_.RemoveFolder(name_); }

    void Add(const std::string& name, ServedFilePtr file) override {
      server_->tree_.Add(inode_, name, std::move(file));
    }
    Expected<Fd> Mount() override { return AskMounter(name_); }
    Expected<Fd> Open(const std::string& name) override {
      return AskMounter(Cat(name_, "/", name));
    }

   private:
    Expected<Fd> AskMounter(const std::string& path) {
      const std::lock_guard lock(server_->mounter_mutex_);
      TRY(SendPacket(server_->to_mounter_.get(), path));
      return server_->ReceiveDescriptor();
    }

    const std::shared_ptr<FuseServer> server_;
    const std::string name_ = NewId("vm");
    const fuse_ino_t inode_;
  };

  // No deadline: a late answer would be taken for the next folder's.
  Expected<Fd> ReceiveDescriptor() {
    Packet packet = TRY(ReceivePacket(to_mounter_.get(), 1024));
    if (!packet.fds.empty()) return std::move(packet.fds[0]);
    return Fail(Fault::kLab, packet.bytes.empty() ? "the FUSE mounter died" : packet.bytes);
  }

  void Work() {
    // One worker wakes for each request.
    const Fd waiter(epoll_create1(EPOLL_CLOEXEC));
    epoll_event event{EPOLLIN | EPOLLEXCLUSIVE, {.fd = fuse_session_fd(session_)}};
    epoll_ctl(waiter.get(), EPOLL_CTL_ADD, event.data.fd, &event);
    event = {EPOLLIN, {.fd = stop_reader_.get()}};
    epoll_ctl(waiter.get(), EPOLL_CTL_ADD, event.data.fd, &event);
    fuse_buf buffer{};
    while (TEMP_FAILURE_RETRY(epoll_wait(waiter.get(), &event, 1, -1)) == 1 &&
           event.data.fd != stop_reader_.get() && fuse_session_exited(session_) == 0) {
      if (fuse_session_receive_buf(session_, &buffer) > 0)
        fuse_session_process_buf(session_, &buffer);
    }
    free(buffer.mem);
  }

  Tree tree_;
  std::optional<Process> mounter_;
  std::mutex mounter_mutex_;
  Fd to_mounter_;
  Fd stop_reader_;
  Fd stop_writer_;
  fuse_session* session_ = nullptr;
  std::vector<std::thread> workers_;
};

}  // namespace

Expected<std::shared_ptr<FileServer>> FileServer::Start() {
  auto server = std::make_shared<FuseServer>();
  TRY(server->Mount());
  return server;
}

}  // namespace blastcell::vmm
