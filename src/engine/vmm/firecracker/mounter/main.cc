// blastcell-mounter: mounts the server's FUSE filesystem (engine/vmm/firecracker/file_server.h) in
// a mount namespace of its own, so that nothing appears on the host and no privilege is needed.
//
// On descriptor 3 it first sends the FUSE device. Then it answers each folder name with a detached
// mount of that folder, for a jail, and FOLDER/FILE with that file, opened for reading. A packet
// without a descriptor is an error message.
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/files.h"

namespace blastcell::vmm {
namespace {

constexpr int kServer = 3;
constexpr char kMountPoint[] = "/proc";  // Sure to exist, and not needed afterwards.

Expected<Fd> Mount() {
  const uid_t uid = geteuid();
  const gid_t gid = getegid();
  if (unshare(uid == 0 ? CLONE_NEWNS : CLONE_NEWNS | CLONE_NEWUSER) != 0) {
    return FailErrno("cannot create a mount namespace");
  }
  if (uid != 0) {
    TRY(WriteFile("/proc/self/setgroups", "deny"));
    TRY(WriteFile("/proc/self/uid_map", Cat(uid, " ", uid, " 1")));
    TRY(WriteFile("/proc/self/gid_map", Cat(gid, " ", gid, " 1")));
  }
  Fd device = TRY(OpenFile("/dev/fuse", O_RDWR));
  // Root's jails run as another user; an ordinary user's jails run as that user.
  const std::string options = Cat("fd=", device.get(), ",rootmode=40000,user_id=", uid,
                                  ",group_id=", gid, uid == 0 ? ",allow_other" : "");
  if (mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0 ||
      mount("blastcell", kMountPoint, "fuse", MS_NOSUID | MS_NODEV | MS_NOEXEC | MS_NOATIME,
            options.c_str()) != 0) {
    return FailErrno("cannot mount FUSE");
  }
  return device;
}

Expected<Fd> Open(const std::string& name) {
  const std::string path = Cat(kMountPoint, "/", name);
  if (name.find('/') != std::string::npos) {
    // The first close teaches the kernel that there is no flush, lest the server's own wait for
    // one.
    const Fd file = TRY(OpenFile(path, O_RDONLY));
    return Duplicate(file.get());
  }
  Fd tree(open_tree(AT_FDCWD, path.c_str(), OPEN_TREE_CLONE));
  if (!tree) return FailErrno("cannot clone a mount");
  return tree;
}

bool Answer(const Expected<Fd>& result) {
  const int fd = result ? result->get() : -1;
  return SendPacket(kServer, result ? "+" : result.error().message, {&fd, result ? 1U : 0U})
      .has_value();
}

void Serve() {
  for (bool listening = Answer(Mount()); listening;) {
    const auto request = ReceivePacket(kServer, 256);
    listening = request && !request->bytes.empty() && Answer(Open(request->bytes));
  }
}

}  // namespace
}  // namespace blastcell::vmm

int main() { blastcell::vmm::Serve(); }
