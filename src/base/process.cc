#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/install.h"
#include "base/text.h"

namespace blastcell {
namespace {

constexpr size_t kMaxToolOutput = 16 << 20;

std::vector<std::string> ChildEnvironment(const ProcessSpec& spec) {
  std::vector<std::string> all = spec.env;
  for (char** entry = environ; !spec.clean_env && *entry != nullptr; ++entry) {
    const std::string_view ours = *entry;
    const std::string_view name = ours.substr(0, ours.find('=') + 1);
    if (std::ranges::none_of(spec.env, [&](const auto& set) { return set.starts_with(name); })) {
      all.emplace_back(ours);
    }
  }
  return all;
}

}  // namespace

Expected<Process> Process::Start(const ProcessSpec& spec) {
  Path program = spec.argv.at(0);
  if (!program.has_parent_path()) program = TRY(FindProgram(spec.argv[0]));

  // Sources move above the targets first, so that no dup2 overwrites a later source.
  const int count = std::max<int>(spec.fds.size(), 3);
  std::vector<Fd> sources(count);
  for (size_t n = 0; n < spec.fds.size(); ++n) {
    if (spec.fds[n] < 0) continue;
    sources[n].Reset(fcntl(spec.fds[n], F_DUPFD_CLOEXEC, count));
    if (!sources[n]) return FailErrno("cannot start ", program);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int n = 0; n < count; ++n) {
    if (sources[n]) {
      posix_spawn_file_actions_adddup2(&actions, sources[n].get(), n);
    } else {
      posix_spawn_file_actions_addopen(&actions, n, "/dev/null", O_RDWR, 0);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, count);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int code = posix_spawn(&pid, program.c_str(), &actions, &attributes,
                               CStrings(spec.argv).data(), CStrings(ChildEnvironment(spec)).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) return FailWithCode(code, Cat("cannot start ", program));

  Fd pidfd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (pidfd) return Process(pid, std::move(pidfd));
  Failure failure = FailErrno("cannot watch ", program);
  kill(-pid, SIGKILL);
  waitpid(pid, nullptr, 0);
  return failure;
}

Process::~Process() {
  if (!pidfd_) return;
  kill(-pid_, SIGKILL);  // The child is not reaped yet, so its number is still its own.
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

Expected<int> Process::Wait(Deadline deadline) const {
  TRY(Await(pidfd_.get(), POLLIN, deadline));
  siginfo_t info{};
  if (waitid(P_PID, pid_, &info, WEXITED | WNOWAIT) != 0) return FailErrno("waitid");
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

std::string ToolResult::LastLines() const {
  const size_t tail = output.size() - std::min<size_t>(output.size(), 1000);
  return Printable(Trim(std::string_view(output).substr(tail)), true);
}

Expected<ToolResult> RunToolForStatus(ProcessSpec spec, Deadline deadline,
                                      const Progress& progress) {
  auto [from_tool, to_us] = TRY(Pipe());
  spec.fds.resize(std::max<size_t>(spec.fds.size(), 3), -1);
  if (spec.fds[1] < 0) spec.fds[1] = to_us.get();
  spec.fds[2] = to_us.get();
  const Process tool = TRY(Process::Start(spec));
  to_us.Reset();

  std::string output;
  char chunk[16384];
  for (size_t told = 0;;) {
    const auto count = ReadSome(from_tool.get(), chunk, deadline);
    if (!count) return Within(spec.argv[0], count.error());
    if (*count == 0) break;
    output.append(chunk, std::min(*count, kMaxToolOutput - output.size()));
    for (size_t end = 0; (end = output.find('\n', told)) != std::string::npos; told = end + 1) {
      progress(std::string_view(output).substr(told, end - told));
    }
  }
  const int status = TRY(tool.Wait(deadline));
  return ToolResult{status, std::move(output)};
}

Expected<std::string> RunTool(ProcessSpec spec, Deadline deadline, const Progress& progress) {
  const std::string name = spec.argv[0];
  ToolResult result = TRY(RunToolForStatus(std::move(spec), deadline, progress));
  if (result.status == 0) return std::move(result.output);
  return Fail(Fault::kLab, name, " ended with status ", result.status, ": ", result.LastLines());
}

}  // namespace blastcell
