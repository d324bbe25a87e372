#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/text.h"
#include "guest/firmware/device/commands.h"
#include "guest/firmware/device/wiring.h"

namespace blastcell::device {
namespace {

constexpr char kIdle[] = "while :; do sleep 3600; done";

bool IsShellScript(const std::string& path) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string start(64, '\0');
  (void)ReadSome(file.get(), start);
  return start.starts_with("#!") && start.find("sh") < start.find('\n');
}

// A script may only prepare the ground, and process 1 must not end with it.
std::vector<std::string> InitCommand(const std::vector<std::string>& inits) {
  if (!IsShellScript(inits[0])) return {inits[0]};
  const auto next = std::find_if_not(inits.begin() + 1, inits.end(), IsShellScript);
  const std::string then = next == inits.end() ? kIdle : "exec " + ShellQuote(*next);
  return {"/bin/sh", "-c", Cat("trap ", ShellQuote(then), " EXIT; . \"$0\""), inits[0]};
}

// Runs as process 1 of the device. It tells `gate` once its namespaces exist and once its tree is
// ready, and waits between the two for its network.
Status RunInit(const Plan& plan, const Fd& gate) {
  const Notes notes;
  const Minder minder;
  const Fd console = TRY(OpenFile("/dev/console", O_RDWR | O_NOCTTY));
  if (unshare(CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWIPC) != 0 ||
      mount(kRoot, kRoot, nullptr, MS_BIND, nullptr) != 0 || chroot(kRoot) != 0 ||
      chdir("/") != 0) {
    return FailErrno("cannot make the device's namespaces");
  }
  char go = 0;
  TRY(WriteAll(gate.get(), "1"));
  TRY(ReadExactly(gate.get(), WritableBytes(go)));
  TRY(Repair(plan, notes));
  TRY(WriteAll(gate.get(), "2"));
  for (const int standard : {0, 1, 2}) dup2(console.get(), standard);
  if (!plan.syscalls.empty()) TRY(OfferSyscalls(plan.syscalls));
  if (!plan.program.empty() || plan.inits.empty()) minder.Run(plan.program);
  Become(InitCommand(plan.inits));
}

// Forks, and gives the parent's end of a socket to the parent and the other to `child`.
Expected<std::pair<pid_t, Fd>> Fork(const std::function<Status(const Fd&)>& child) {
  auto [ours, theirs] = TRY(SocketPair(SOCK_STREAM));
  const pid_t pid = fork();
  if (pid < 0) return FailErrno("cannot fork");
  if (pid > 0) return std::pair(pid, std::move(ours));
  ours.Reset();
  const Status done = child(theirs);
  if (!done) std::fprintf(stderr, "%s\n", done.error().message.c_str());
  _exit(done ? 0 : 1);
}

Status StartRecorder(pid_t init, const std::string& syscalls) {
  // It belongs beside the device, where the firmware cannot see it.
  const Fd ours = TRY(OpenFile("/proc/self/ns/pid", O_RDONLY));
  if (setns(ours.get(), CLONE_NEWPID) != 0) return FailErrno("cannot leave the PID namespace");
  const auto [recorder, line] =
      TRY(Fork([&](const Fd& end) { return RecordSyscalls(init, syscalls, end); }));
  char ready = 0;
  return ReadExactly(line.get(), WritableBytes(ready));
}

Status Supervise(const Plan& plan, const Fd& starter) {
  if (unshare(CLONE_NEWPID) != 0) return FailErrno("cannot make a PID namespace");
  const auto [init, gate] = TRY(Fork([&](const Fd& end) { return RunInit(plan, end); }));
  char stage = 0;
  TRY(ReadExactly(gate.get(), WritableBytes(stage)));
  TRY(WriteFile(kPidFile, Cat(init)));
  TRY(Wire());
  if (!plan.program.empty()) TRY(Configure(DefaultLan()));
  if (!plan.syscalls.empty()) TRY(StartRecorder(init, plan.syscalls));
  TRY(WriteAll(gate.get(), "1"));
  TRY(ReadExactly(gate.get(), WritableBytes(stage)));
  const Fd console = TRY(OpenFile("/dev/console", O_RDWR | O_NOCTTY));
  for (const int standard : {0, 1, 2}) dup2(console.get(), standard);
  TRY(WriteAll(starter.get(), "1"));
  const Status tended = TendWan(Notes());
  if (!tended && Alive()) Notes().Add("wan_failed", tended.error().message);
  int status = 0;
  waitpid(init, &status, 0);
  return Fail(Fault::kLab, "The device's init ended with status ", ShellStatus(status), ".");
}

}  // namespace

Status Start(const Plan& plan) {
  TRY(WriteFile("/proc/sys/kernel/print-fatal-signals", "1"));
  if (!plan.binary_format.empty()) {
    TRY(WriteFile("/proc/sys/fs/binfmt_misc/register", plan.binary_format));
  }
  const auto [supervisor, line] = TRY(Fork([&](const Fd& end) { return Supervise(plan, end); }));
  char started = 0;
  return ReadExactly(line.get(), WritableBytes(started));
}

}  // namespace blastcell::device
