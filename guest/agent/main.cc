// The guest's first process. It brings the system up, reaps orphans, and serves the host's requests
// (protocol/frames.h). It runs from the initrd, so nothing done to the disk can harm it.
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/wire.h"
#include "guest/agent/boot.h"
#include "guest/agent/cgroup.h"
#include "guest/agent/handover.h"
#include "guest/agent/port.h"
#include "guest/agent/target.h"

namespace blastcell::guest {
namespace {

// The host is trusted, so a message that does not decode is simply an empty one.
template <typename Message>
Message Read(std::string_view payload) {
  return wire::Decode<Message>(payload).value_or(Message());
}

class Agent {
 public:
  Agent(Port port, Fd signal_fd) : port_(std::move(port)), signal_fd_(std::move(signal_fd)) {}

  [[noreturn]] void Serve() {
    for (;;) {
      Wait();
      for (const TaskPtr& task : tasks_) {
        const bool alive = (task->attached() || task->lingers()) && !task->parked();
        if (!quiet_ && std::exchange(task->due, false) && alive) task->Advance();
      }
      port_.Transmit();
      std::erase_if(tasks_,
                    [](const TaskPtr& task) { return !task->attached() && !task->lingers(); });
      if (hand_over_ && std::ranges::none_of(tasks_, &Task::awaits_child)) {
        hand_over_ = false;
        HandOverToInit();
      }
    }
  }

 private:
  void Wait() {
    Interests all;
    port_.Declare(all);
    const size_t port_fds = all.fds.size();
    all.Add(signal_fd_, POLLIN);
    std::vector<std::pair<size_t, Deadline>>
        declared;  // For each task: its end in `fds`, and when.
    Deadline first = kNever;
    for (size_t n = 0; !quiet_ && n < tasks_.size(); ++n) {
      all.deadline = kNever;
      const bool awake = !tasks_[n]->parked();
      if (awake) tasks_[n]->Declare(all);
      declared.emplace_back(all.fds.size(), all.deadline);
      first = std::min(first, awake && tasks_[n]->due ? Deadline() : all.deadline);
    }
    const int64_t wait =
        first == kNever ? -1 : std::clamp<int64_t>((first - Now()) / 1ms + 1, 0, 1 << 30);
    // Asleep, we would let a held process die before the machine pauses.
    const bool holding = tracer_ && (*tracer_)->holding();
    poll(all.fds.data(), all.fds.size(), holding ? 0 : static_cast<int>(wait));

    const auto ready = [&](size_t from, size_t to) {
      return std::any_of(all.fds.begin() + from, all.fds.begin() + to,
                         [](const pollfd& fd) { return fd.revents != 0; });
    };
    for (size_t n = 0, from = port_fds + 1; n < declared.size(); from = declared[n++].first) {
      if (ready(from, declared[n].first) || Now() >= declared[n].second) tasks_[n]->due = true;
    }
    if (ready(port_fds, port_fds + 1)) Reap();
    if (ready(0, port_fds)) {
      port_.Receive([this](uint32_t stream, uint8_t type, std::string_view payload) {
        Handle({port_.outbox, stream}, type, payload);
      });
    }
  }

  void Reap() {
    signalfd_siginfo signal{};
    (void)!read(signal_fd_.get(), &signal, sizeof signal);
    hand_over_ = hand_over_ || signal.ssi_signo == kHandOverSignal;
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
      // A process can make its parent its tracer, and would then wait for us at every signal.
      if (WIFSTOPPED(status)) {
        ptrace(PTRACE_DETACH, pid, nullptr, WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status));
        continue;
      }
      for (const TaskPtr& task : tasks_) task->OnChildEnded(pid, status);
    }
  }

  void Greet(protocol::Hello hello) {
    for (const TaskPtr& task : tasks_) {
      if (!hello.entropy.empty() && !task->parked()) task->Detach();
    }
    if (tracer_) hello.time_ms += (*tracer_)->skipped().count();
    const Status taken = TakeIdentity(hello);
    const protocol::Welcome welcome{protocol::kVersion, taken ? "" : taken.error().message};
    protocol::AppendFrame(port_.outbox, 0, protocol::kWelcome, wire::Encode(welcome));
    quiet_ = false;
  }

  // The oldest task that `request` opened, among those that are parked or those that are not.
  Task* FindParkable(uint64_t request, bool parked) {
    const auto found = std::ranges::find_if(tasks_, [&](const TaskPtr& task) {
      return task->attached() && task->parks_as() == request && task->parked() == parked;
    });
    return found == tasks_.end() ? nullptr : found->get();
  }

  void Park(Address address) {
    for (const uint8_t request : {protocol::kTrace, protocol::kExec}) {
      if (Task* task = FindParkable(request, false)) task->Park();
    }
    tasks_.push_back(NewAnswer(address, {}));
  }

  void Adopt(Address address, uint64_t request) {
    if (Task* task = FindParkable(request, true)) return task->Adopt(address.stream);
    tasks_.push_back(NewAnswer(address, Fail(Fault::kNotFound, "nothing is parked")));
  }

  void Age(Address address, Millis uptime) {
    tasks_.push_back(
        NewAnswer(address, tracer_ ? (*tracer_)->Age(uptime) : Failure(tracer_.error())));
  }

  void Handle(Address address, uint8_t type, std::string_view payload) {
    switch (type) {
      case protocol::kHello:
        return Greet(Read<protocol::Hello>(payload));
      case protocol::kQuiesce:
        quiet_ = true;
        return protocol::AppendFrame(port_.outbox, 0, protocol::kQuiet, "");
      case protocol::kExec:
        return tasks_.push_back(
            NewCommandTask(address, OnTarget(Read<protocol::Command>(payload))));
      case protocol::kPutFile:
      case protocol::kGetFile:
      case protocol::kStat:
      case protocol::kList:
      case protocol::kRemove:
      case protocol::kFlush:
        return tasks_.push_back(NewFileTask(address, type, Read<protocol::FileRequest>(payload)));
      case protocol::kConnect:
        return tasks_.push_back(NewConnectionTask(address, Read<protocol::Number>(payload).value));
      case protocol::kTrace:
        return tasks_.push_back(NewTraceTask(address, tracer_, payload));
      case protocol::kPark:
        return Park(address);
      case protocol::kAdopt:
        return Adopt(address, Read<protocol::Number>(payload).value);
      case protocol::kAge:
        return Age(address, Millis(Read<protocol::Number>(payload).value));
      default:
        for (const TaskPtr& task : tasks_) {
          if (!task->attached() || task->parked() || task->stream() != address.stream) continue;
          task->OnFrame(type, payload);
          task->due = true;
        }
    }
  }

  Port port_;
  Fd signal_fd_;
  Expected<std::unique_ptr<Tracer>> tracer_ = Tracer::Load();
  std::vector<TaskPtr> tasks_;
  bool quiet_ = false;
  bool hand_over_ = false;
};

Status Run() {
  prctl(PR_SET_NAME, "init");
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, kHandOverSignal);
  Fd signal_fd(signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
  const rlimit files{1024, 524288};  // What systemd gives a login.
  setrlimit(RLIMIT_NOFILE, &files);

  TRY(BootSystem());
  TRY(ConfigureNetwork());
  TRY(Cgroup::SetUp());
  Port port = TRY(Port::Open());
  Agent agent(std::move(port), std::move(signal_fd));
  // Real-time priority keeps the agent answering beside a fork bomb.
  const sched_param priority{1};
  sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
  agent.Serve();
}

}  // namespace
}  // namespace blastcell::guest

int main() {
  blastcell::guest::RunAsInit(blastcell::guest::Run);
  sleep(1);  // Lets the console drain before the kernel panics.
  return 1;
}
