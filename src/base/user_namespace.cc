#include "base/user_namespace.h"

#include <linux/capability.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"

namespace blastcell {
namespace {

Status Unshare(int flags) {
  if (unshare(CLONE_NEWUSER | flags) == 0) return {};
  // ENOSPC means a limit on namespaces here, so this must not read as a full disk.
  return Fail(Fault::kLab, FailErrno("cannot create a user namespace").value().message);
}

Status WriteMaps(const Path& process, uid_t user, gid_t group, const std::string& more) {
  TRY(WriteFile(process / "uid_map", Cat(user, " ", user, " 1\n", more)));
  return WriteFile(process / "gid_map",
                   Cat(group, " ", group, " 1\n", group == kNobody ? "" : more));
}

// Only a process that stays outside may map a second user, so a child does.
Status EnterWithNobody(int flags) {
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  const pid_t child = fork();
  if (child < 0) return FailErrno("fork");
  if (child == 0) {
    ours.Reset();
    char entered = 0;
    const Status mapped = ReadExactly(theirs.get(), {&entered, 1}).and_then([] {
      return WriteMaps(Cat("/proc/", getppid()), 0, getegid(), Cat(kNobody, " ", kNobody, " 1"));
    });
    if (!mapped) (void)WriteAll(theirs.get(), mapped.error().message);
    _exit(0);
  }
  theirs.Reset();
  TRY(Unshare(flags));
  TRY(WriteAll(ours.get(), "e"));
  const std::string problem = TRY(ReadToEnd(ours.get(), 2048));
  waitpid(child, nullptr, 0);
  return problem.empty() ? Status() : Fail(Fault::kLab, problem);
}

}  // namespace

bool HasCapability(int capability) {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct held[2] = {};
  syscall(SYS_capget, &header, held);
  return (held[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability)) != 0;
}

bool CanBecomeNobody() {
  if (geteuid() != 0) return false;
  for (const std::string& line : Split(ReadFile("/proc/self/uid_map").value_or(""), '\n')) {
    std::vector<std::string> words = Split(line, ' ');  // The first id, its outer one, a count.
    std::erase(words, "");
    if (words.size() != 3) continue;
    const int64_t first = ParseInteger(words[0]).value_or(0);
    if (first <= kNobody && kNobody < first + ParseInteger(words[2]).value_or(0)) return true;
  }
  return false;
}

Status EnterUserNamespace(int flags, bool with_nobody) {
  if (with_nobody) return EnterWithNobody(flags);
  const uid_t user = geteuid();
  const gid_t group = getegid();
  TRY(Unshare(flags));
  TRY(WriteFile("/proc/self/setgroups", "deny"));
  return WriteMaps("/proc/self", user, group, "");
}

}  // namespace blastcell
