#include "guest/firmware/device/inside.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/openat2.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "base/text.h"

namespace blastcell::device {

Status EnterNamespace(const Path& process, const char* name) {
  const Fd space = TRY(OpenFile(process / "ns" / name, O_RDONLY));
  if (setns(space.get(), 0) != 0) return FailErrno("cannot join the namespace ", name);
  return {};
}

Status EnterRoot(const Path& process) {
  const Fd root = TRY(OpenFile(process / "root", O_RDONLY | O_DIRECTORY));
  for (const char* name : {"net", "uts", "ipc", "mnt"}) TRY(EnterNamespace(process, name));
  if (fchdir(root.get()) != 0 || chroot(".") != 0) return FailErrno("cannot enter the device");
  return {};
}

Path InitFolder() { return Path("/proc") / ReadFile(kPidFile).value_or("0"); }

bool Alive() { return Exists(InitFolder() / "ns/net"); }

Expected<Fd> OpenInside(const std::string& path, int flags) {
  const Fd root = TRY(OpenFile(InitFolder() / "root", O_PATH));
  const open_how how = {.flags = static_cast<uint64_t>(flags | O_CLOEXEC),
                        .mode = (flags & O_CREAT) != 0 ? 0644U : 0U,
                        .resolve = RESOLVE_IN_ROOT};
  Fd file(static_cast<int>(syscall(SYS_openat2, root.get(), path.c_str(), &how, sizeof how)));
  if (!file) return FailErrno("cannot open ", path);
  return file;
}

Expected<Fd> SocketInside(int family, int type, int protocol) {
  const Fd home = TRY(OpenFile("/proc/self/ns/net", O_RDONLY));
  TRY(EnterNamespace(InitFolder(), "net"));
  Fd made(socket(family, type | SOCK_CLOEXEC, protocol));
  if (setns(home.get(), 0) != 0 || !made) return FailErrno("cannot open a socket in the device");
  return made;
}

void Become(const std::vector<std::string>& argv, std::vector<std::string> environment) {
  prctl(PR_CAPBSET_DROP, CAP_SYS_MODULE);  // They were built for another kernel.
  environment.insert(environment.end(), {"HOME=/", "TERM=linux", Cat("PATH=", kPath)});
  if (Exists(kShim)) environment.push_back(Cat("LD_PRELOAD=", kShim));
  execve(argv[0].c_str(), CStrings(argv).data(), CStrings(environment).data());
  std::perror(argv[0].c_str());
  _exit(127);
}

int ShellStatus(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

Notes::Notes() : file_(open(kNotesFile, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)) {}

void Notes::Add(std::string_view id, std::string_view detail) const {
  (void)WriteAll(file_.get(), Cat(id, "\t", detail, "\n"));
}

}  // namespace blastcell::device
