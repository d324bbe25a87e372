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

namespace blastcell::device {
namespace {

Status EnterNamespace(const Path& process, const char* name) {
  const Fd space = TRY(OpenFile(process / "ns" / name, O_RDONLY));
  if (setns(space.get(), 0) != 0) return FailErrno("cannot join the namespace ", name);
  return {};
}

Status EnterRoot(const Path& init) {
  const Fd root = TRY(OpenFile(init / "root", O_RDONLY | O_DIRECTORY));
  for (const char* name : {"net", "uts", "ipc", "mnt"}) TRY(EnterNamespace(init, name));
  if (fchdir(root.get()) != 0 || chroot(".") != 0) return FailErrno("cannot enter the device");
  return {};
}

}  // namespace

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

void Become(const std::vector<std::string>& argv) {
  // The kernel is not the one that its modules were built for, and a reboot would end the run.
  for (const int capability : {CAP_SYS_BOOT, CAP_SYS_MODULE}) prctl(PR_CAPBSET_DROP, capability);
  std::vector<char*> words;
  words.reserve(argv.size() + 1);
  for (const std::string& word : argv) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  const std::string preload = Cat("LD_PRELOAD=", kShim);
  const char* environment[] = {"HOME=/", "TERM=linux", "PATH=/usr/sbin:/usr/bin:/sbin:/bin",
                               Exists(kShim) ? preload.c_str() : nullptr, nullptr};
  execve(words[0], words.data(), const_cast<char**>(environment));
  std::perror(words[0]);
  _exit(127);
}

Expected<pid_t> SpawnInside(const std::vector<std::string>& argv, int output) {
  const Path init = InitFolder();
  TRY(EnterNamespace(init, "pid"));
  const pid_t child = fork();
  if (child < 0) return FailErrno("cannot start a process in the device");
  if (child > 0) return child;
  if (output >= 0) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  if (const Status entered = EnterRoot(init); !entered) {
    std::fprintf(stderr, "%s\n", entered.error().message.c_str());
    _exit(127);
  }
  Become(argv);
}

int ShellStatus(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

Notes::Notes() : file_(open(kNotesFile, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)) {}

void Notes::Add(std::string_view id, std::string_view detail) const {
  (void)WriteAll(file_.get(), Cat(id, "\t", detail, "\n"));
}

}  // namespace blastcell::device
