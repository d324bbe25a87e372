#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <set>

#include "base/text.h"
#include "guest/firmware/device/board.h"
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

// The words of a command line that a kernel does not know go to its init, as arguments or, if they
// have a value, as variables.
std::vector<std::string> WordsForInit(const std::string& command_line, bool with_value) {
  static const std::set<std::string> kKnown = {
      "console",    "debug",    "earlyprintk", "init",   "ip",       "loglevel", "mem",
      "mtdparts",   "noinitrd", "quiet",       "rdinit", "ro",       "root",     "rootdelay",
      "rootfstype", "rootwait", "rw",          "panic",  "earlycon", "nosmp",    "nohlt"};
  std::vector<std::string> words = Split(command_line, ' ');
  std::erase_if(words, [&](const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    return name.empty() || (name != word) != with_value || kKnown.contains(name) ||
           name.find_first_of(".%$") != std::string::npos;
  });
  return words;
}

// Runs as process 1 of the device. It tells `gate` once its namespaces exist and once its tree is
// ready, and waits between the two for its network and its board.
Status RunInit(const Plan& plan, const Fd& gate) {
  const Notes notes;
  const Minder minder;
  const Calls calls = Calls::Load();
  const Fd console = TRY(OpenFile("/dev/console", O_RDWR | O_NOCTTY));
  const std::string toolbox = Cat(kRoot, kToolboxInside);
  TRY(MakeFolders(toolbox));
  if (unshare(CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWIPC) != 0 ||
      mount(kRoot, kRoot, nullptr, MS_BIND, nullptr) != 0 ||
      mount(kToolbox, toolbox.c_str(), nullptr, MS_BIND, nullptr) != 0) {
    return FailErrno("cannot make the device's namespaces");
  }
  char go = 0;
  TRY(WriteAll(gate.get(), "1"));
  TRY(ReadExactly(gate.get(), WritableBytes(go)));
  const Fd board = ConnectToBoard();
  if (chroot(kRoot) != 0 || chdir("/") != 0) return FailErrno("cannot enter ", kRoot);
  TRY(Repair(plan, notes));
  TRY(JoinBoard(board, calls));
  TRY(WriteAll(gate.get(), "2"));
  for (const int standard : {0, 1, 2}) dup2(console.get(), standard);
  if (!plan.program.empty() || plan.inits.empty()) minder.Run(plan.program);
  std::vector<std::string> command = InitCommand(plan.inits);
  if (command.size() == 1) {
    std::ranges::copy(WordsForInit(plan.command_line, false), std::back_inserter(command));
  }
  Become(command, WordsForInit(plan.command_line, true));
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

// Returns once the new process has said that it is ready.
Expected<pid_t> StartHelper(const std::function<Status(const Fd&)>& helper) {
  const auto [pid, line] = TRY(Fork(helper));
  char ready = 0;
  TRY(ReadExactly(line.get(), WritableBytes(ready)));
  return pid;
}

Status Supervise(const Plan& plan, const Fd& starter) {
  const Fd ours = TRY(OpenFile("/proc/self/ns/pid", O_RDONLY));
  if (unshare(CLONE_NEWPID) != 0) return FailErrno("cannot make a PID namespace");
  const auto forked = TRY(Fork([&](const Fd& end) { return RunInit(plan, end); }));
  const pid_t init = forked.first;
  const Fd& gate = forked.second;
  // The helpers belong beside the device, where the firmware cannot see them.
  if (setns(ours.get(), CLONE_NEWPID) != 0) return FailErrno("cannot leave the PID namespace");
  char stage = 0;
  TRY(ReadExactly(gate.get(), WritableBytes(stage)));
  TRY(WriteFile(kPidFile, Cat(init)));
  TRY(Wire(plan.models.interfaces));
  if (!plan.program.empty()) TRY(Configure(DefaultLan()));
  const Fd console = TRY(OpenFile("/dev/console", O_RDWR | O_NOCTTY));
  const auto leave_the_caller = [&] {
    for (const int standard : {0, 1, 2}) dup2(console.get(), standard);
  };
  if (!plan.syscalls.empty()) {
    TRY(StartHelper([&](const Fd& end) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      leave_the_caller();
      return ServeBoard(plan, end);
    }));
  }
  if (plan.record_syscalls) {
    TRY(StartHelper([&](const Fd& end) { return RecordSyscalls(init, end); }));
  }
  TRY(WriteAll(gate.get(), "1"));
  TRY(ReadExactly(gate.get(), WritableBytes(stage)));
  leave_the_caller();
  TRY(WriteAll(starter.get(), "1"));
  const Status tended = TendWan(Notes());
  if (!tended && Alive()) Notes().Add("wan_failed", tended.error().message);
  int status = 0;
  waitpid(init, &status, 0);
  // That is how the kernel tells of a call to reboot within a PID namespace.
  const bool rebooted = WIFSIGNALED(status) && WTERMSIG(status) == SIGHUP;
  TRY(WriteFile(kEndedFile, rebooted ? kRebooted : ""));
  if (rebooted) return Fail(Fault::kLab, "The device reboots.");
  return Fail(Fault::kLab, "The device's init ended with status ", ShellStatus(status), ".");
}

Status PrepareKernel(const Plan& plan) {
  TRY(WatchForCrashes());
  // An old uClibc dies of a random heap.
  TRY(WriteFile("/proc/sys/kernel/randomize_va_space", "0"));
  TRY(WriteFile(kCallsFile, plan.syscalls));
  if (plan.binary_format.empty()) return {};
  return WriteFile("/proc/sys/fs/binfmt_misc/register", plan.binary_format);
}

}  // namespace

Status Start(const Plan& plan) {
  if (!Exists(kPidFile)) TRY(PrepareKernel(plan));
  RemoveTree(kEndedFile);
  TRY(StartHelper([&](const Fd& end) { return Supervise(plan, end); }));
  return {};
}

}  // namespace blastcell::device
