#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/jail/warden/guards.h"

namespace blastcell::jail {
namespace {

constexpr const char* kLibraryFolders[] = {"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu",
                                           "/lib64", "/usr/lib64"};

Status Restrict(int tree, uint64_t attributes) {
  mount_attr change{.attr_set = attributes | MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID,
                    .propagation = MS_PRIVATE};
  if (mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof change) != 0) {
    return FailErrno("cannot make a mount read-only");
  }
  return {};
}

Expected<DetachedMount> Bind(const Visible& file, uint64_t attributes) {
  Fd tree(open_tree(AT_FDCWD, file.host.c_str(), OPEN_TREE_CLONE | O_CLOEXEC | AT_RECURSIVE));
  if (!tree) return FailErrno("cannot bind ", file.host);
  TRY(Restrict(tree.get(), attributes));
  return DetachedMount{std::move(tree), file.inside};
}

// A /dev with nodes of its own, so that a jail which root started needs no host group to open them.
Expected<DetachedMount> PrivateDevices(const std::vector<Visible>& devices) {
  const Fd filesystem(fsopen("tmpfs", FSOPEN_CLOEXEC));
  fsconfig(filesystem.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0);
  Fd tree(fsmount(filesystem.get(), FSMOUNT_CLOEXEC, 0));
  if (!tree) return FailErrno("cannot create /dev");
  for (const Visible& device : devices) {
    const Path name = Path(device.inside).lexically_relative("/dev");
    if (name.has_parent_path()) mkdirat(tree.get(), name.parent_path().c_str(), 0755);
    struct stat status {};
    if (stat(device.host.c_str(), &status) != 0 ||
        mknodat(tree.get(), name.c_str(), S_IFCHR | 0666, status.st_rdev) != 0) {
      return FailErrno("cannot create ", device.inside);
    }
  }
  TRY(Restrict(tree.get(), MOUNT_ATTR_NOEXEC));
  return DetachedMount{std::move(tree), "/dev"};
}

Status Attach(const DetachedMount& detached) {
  const Path target = detached.inside.relative_path();
  struct stat status {};
  fstat(detached.tree.get(), &status);
  if (S_ISDIR(status.st_mode)) {
    TRY(MakeFolders(target));
  } else {
    TRY(MakeFolders("." / target.parent_path()));
    const Fd file = TRY(OpenFile(target, O_WRONLY | O_CREAT, 0555));
    if (detached.copy)
      return Pump(SourceFrom(detached.tree.get()), SinkTo(file.get())).map([](auto) {});
  }
  if (move_mount(detached.tree.get(), "", AT_FDCWD, target.c_str(), MOVE_MOUNT_F_EMPTY_PATH) != 0) {
    return FailErrno("cannot mount ", detached.inside);
  }
  return {};
}

}  // namespace

Path ProgramInside(const Spec& spec) { return "/bin" / Path(spec.program).filename(); }

Expected<std::vector<DetachedMount>> CollectMounts(const Launch& launch) {
  std::vector<Visible> files;
  std::vector<Visible> devices = {{"/dev/null", "/dev/null"}, {"/dev/urandom", "/dev/urandom"}};
  for (const char* folder : kLibraryFolders) {
    if (Exists(folder)) files.push_back({folder, folder});
  }
  for (const Visible& file : launch.spec.files) {
    (file.inside.starts_with("/dev/") ? devices : files).push_back(file);
  }

  std::vector<DetachedMount> mounts;
  if (launch.spec.copy_program) {
    Fd program = TRY(OpenFile(launch.spec.program, O_RDONLY));
    mounts.push_back({std::move(program), ProgramInside(launch.spec), true});
  } else {
    files.push_back({launch.spec.program, ProgramInside(launch.spec)});
  }
  for (const Visible& file : files) mounts.push_back(TRY(Bind(file, MOUNT_ATTR_NODEV)));
  if (auto own = PrivateDevices(devices)) {
    mounts.push_back(std::move(*own));
  } else {
    for (const Visible& device : devices) mounts.push_back(TRY(Bind(device, MOUNT_ATTR_NOEXEC)));
  }
  for (const Mount& mount : launch.spec.mounts) {
    fcntl(mount.descriptor, F_SETFD, FD_CLOEXEC);
    mounts.push_back({TRY(Duplicate(mount.descriptor)), mount.inside});
  }
  return mounts;
}

Status EnterNewRoot(const std::vector<DetachedMount>& mounts, const Limits& limits) {
  // Any folder will do as the place to build on; /proc is sure to exist.
  if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount("jail", "/proc", "tmpfs", MS_NOSUID | MS_NODEV, "size=256m,mode=755") != 0 ||
      chdir("/proc") != 0) {
    return FailErrno("cannot create the root folder");
  }
  const std::string tmp = Cat("nr_inodes=1024,size=", std::max<uint64_t>(limits.tmp_bytes, 4096));
  if (mkdir("tmp", 0700) != 0 ||
      mount("tmp", "tmp", "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, tmp.c_str()) != 0) {
    return FailErrno("cannot create /tmp");
  }
  for (const DetachedMount& detached : mounts) TRY(Attach(detached));
  if (syscall(SYS_pivot_root, ".", ".") != 0 || umount2(".", MNT_DETACH) != 0 || chdir("/") != 0 ||
      mount(nullptr, "/", nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV,
            nullptr) != 0) {
    return FailErrno("cannot leave the host's root folder");
  }
  return {};
}

}  // namespace blastcell::jail
