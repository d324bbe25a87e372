// blastcell-warden LIFELINE: builds one jail, starts its program, and stays outside it. When the
// lifeline closes, as it does when the server dies, it kills the program and cleans up.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/text.h"
#include "base/wire.h"
#include "engine/jail/warden/guards.h"

namespace blastcell::jail {
namespace {

// In the child. Returns only on failure.
Status RunProgram(Launch launch, Expected<std::vector<DetachedMount>> mounts, int warden) {
  char mapped = 0;
  TRY(ReadExactly(warden, {&mapped, 1}));
  if (!mounts) mounts = TRY(CollectMounts(launch));
  TRY(WriteFile("/proc/self/oom_score_adj", "1000"));  // The host's own programs go last.
  TRY(BecomeInnerUser());
  // Changing user clears the signal, so it is set here; then make sure the warden still lives.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || Await(warden, POLLRDHUP, Now())) _exit(1);
  if (sethostname("jail", 4) != 0) return FailErrno("sethostname");
  TRY(EnterNewRoot(*mounts, launch.spec.limits));
  TRY(ApplyRlimits(launch));

  Spec& spec = launch.spec;
  spec.args.insert(spec.args.begin(), ProgramInside(spec));
  spec.env.emplace_back("MALLOC_ARENA_MAX=1");  // Each further arena reserves 64 MiB of addresses.
  const std::vector<char*> args = CStrings(spec.args);
  const std::vector<char*> env = CStrings(spec.env);
  TRY(DropPrivileges(launch.filter));
  execve(args[0], args.data(), env.data());
  return FailErrno("cannot run ", spec.program);
}

Expected<Child> StartProgram(const Launch& launch) {
  umask(0);
  const bool as_root = geteuid() == 0 && launch.uid != 0;
  const Fd cgroup = TRY(CreateCgroup(launch));
  auto mounts = as_root ? CollectMounts(launch) : Fail(Fault::kLab);
  // Without CAP_SYS_ADMIN, root cannot give a jail device nodes of its own.
  if (as_root) TRY(LeaveGroups(mounts ? std::vector<Visible>() : launch.spec.files));
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  Child child = TRY(ForkIntoNamespaces(launch, cgroup));
  if (child.pid == 0) {
    ours.Reset();
    const Status failed = RunProgram(launch, std::move(mounts), theirs.get());
    (void)WriteAll(theirs.get(), failed.error().message);
    _exit(1);
  }
  theirs.Reset();
  TRY(MapIds(launch, child.pid));
  TRY(WriteAll(ours.get(), "m"));
  const std::string problem = TRY(ReadToEnd(ours.get(), 2048));  // Ends at its execve.
  if (!problem.empty()) return Fail(Fault::kLab, problem);
  return child;
}

int Watch(int lifeline) {
  fcntl(lifeline, F_SETFD, FD_CLOEXEC);
  const auto launch = ReceivePacket(lifeline, kMaxLaunchBytes).and_then([](const Packet& packet) {
    return wire::Decode<Launch>(packet.bytes);
  });
  if (!launch) return 1;
  const Expected<Child> child = StartProgram(*launch);
  close_range(0, lifeline - 1, 0);  // The program's descriptors must close when it ends.
  if (child) {
    const int pidfd = child->pidfd.get();
    (void)SendPacket(lifeline, wire::Encode(Launched{static_cast<uint32_t>(child->pid)}),
                     {&pidfd, 1});
    pollfd either[] = {{lifeline, POLLIN, 0}, {pidfd, POLLIN, 0}};
    TEMP_FAILURE_RETRY(poll(either, 2, -1));
    kill(child->pid, SIGKILL);
  } else {
    (void)SendPacket(lifeline, wire::Encode(Launched{.error = child.error().message}));
  }
  int status = W_EXITCODE(1, 0);
  TEMP_FAILURE_RETRY(wait(&status));
  if (!launch->cgroup.empty()) rmdir(launch->cgroup.c_str());
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace
}  // namespace blastcell::jail

int main(int argc, char** argv) {
  const auto lifeline = argc == 2 ? blastcell::ParseInteger(argv[1]) : std::nullopt;
  return lifeline ? blastcell::jail::Watch(static_cast<int>(*lifeline)) : 2;
}
