// blastcell-mounter: mounts the server's FUSE filesystem (engine/vmm/firecracker/file_server.h) in
// a mount namespace of its own, so that nothing appears on the host and no privilege is needed.
//
// On descriptor 3 it first sends the FUSE device. Then it answers each folder name with a detached
// mount of that folder, for a jail, and FOLDER/FILE with that file, opened for reading. A packet
// without a descriptor is an error message.
#include <fcntl.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/files.h"
#include "base/user_namespace.h"

namespace blastcell::vmm {
namespace {

constexpr int kServer = 3;
constexpr char kMountPoint[] = "/proc";  // Sure to exist, and not needed afterwards.

Expected<Fd> Mount() {
  // Root's jails run as another user. A mount can be open to all users only if it is made outside
  // any new user namespace, which takes CAP_SYS_ADMIN. Otherwise it is made as the jails' user.
  const bool for_all = geteuid() == 0 && unshare(CLONE_NEWNS) == 0;
  const bool as_nobody = !for_all && CanBecomeNobody();
  if (!for_all) TRY(EnterUserNamespace(CLONE_NEWNS, as_nobody));
  Fd device = TRY(OpenFile("/dev/fuse", O_RDWR));
  if (as_nobody &&
      (prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) != 0 ||
       setresgid(kNobody, kNobody, kNobody) != 0 || setresuid(kNobody, kNobody, kNobody) != 0)) {
    return FailErrno("cannot change user");
  }
  const std::string options = Cat("fd=", device.get(), ",rootmode=40000,user_id=", geteuid(),
                                  ",group_id=", getegid(), for_all ? ",allow_other" : "");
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
