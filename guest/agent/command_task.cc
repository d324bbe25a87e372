#include <fcntl.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>

#include "base/wire.h"
#include "guest/agent/cgroup.h"
#include "guest/agent/spawn.h"
#include "guest/agent/task.h"

namespace blastcell::guest {
namespace {

using protocol::Ending;

constexpr Millis kTimeToDie = 10s;     // A killed process may be stuck in the kernel.
constexpr size_t kPipeSize = 1 << 20;  // The most that a pipe or a terminal can hold.

class CommandTask final : public Task {
 public:
  CommandTask(Address address, const protocol::Command& command)
      : Task(address), whole_tree_(command.wait_for_descendants) {
    if (command.timeout_ms != 0) deadline_ = After(Millis(command.timeout_ms));
    if (const Status started = Start(command); !started) Refuse(EINVAL, started.error().message);
  }

  void Advance() override {
    if (in_ && !Feed(in_.get())) in_.Reset();
    if (!in_) Consume(input_.size());
    if (input_closed_ && input_.empty()) in_.Reset();
    if (!over_) WatchProcesses();
    if (over_ && attached()) return FinishOnceDrained();
    Forward(out_, protocol::kData);
    Forward(err_, protocol::kErrorData);
    // Descendants that live on keep their output open, so that writing does not kill them.
    if (over_ && cgroup_ && cgroup_->Empty()) {
      std::move(*cgroup_).Release();
      cgroup_.reset();
    }
  }

  void Declare(Interests& interests) override {
    if (room() > 0) {
      interests.Add(out_, POLLIN);
      interests.Add(err_, POLLIN);
    }
    if (!input_.empty()) interests.Add(in_, POLLOUT);
    // A change stays signalled until Empty reads it, so wait only where Advance calls that.
    if (cgroup_ && (over_ ? !attached() : WaitsForTree()))
      interests.Add(cgroup_->events(), POLLPRI);
    if (!over_) interests.deadline = deadline_;
  }

  void OnChildEnded(pid_t pid, int status) override {
    if (pid == static_cast<pid_t>(ending_.pid) && !status_) status_ = status;
    due = due || status_.has_value();
  }

  void OnFrame(uint8_t type, std::string_view payload) override {
    if (type == protocol::kAbort) Kill();
    if (type != protocol::kSignal && type != protocol::kResize) return Task::OnFrame(type, payload);
    const uint64_t value =
        wire::Decode<protocol::Number>(payload).value_or(protocol::Number()).value;
    if (type == protocol::kSignal && cgroup_) cgroup_->Signal(static_cast<int>(value));
    const winsize size{static_cast<uint16_t>(value >> 16), static_cast<uint16_t>(value)};
    if (type == protocol::kResize) ioctl(out_.get(), TIOCSWINSZ, &size);
  }

  void Detach() override {
    Task::Detach();
    input_closed_ = due = true;
  }

  [[nodiscard]] uint8_t parks_as() const override { return whole_tree_ ? protocol::kExec : 0; }

  void Park() override {
    if (cgroup_) cgroup_->Freeze(true);
    Task::Park();
  }

  void Adopt(uint32_t stream) override {
    if (cgroup_) cgroup_->Freeze(false);
    Task::Adopt(stream);
  }

  [[nodiscard]] bool lingers() const override { return cgroup_ || out_ || err_; }
  [[nodiscard]] bool awaits_child() const override { return !over_ && !status_; }

 private:
  Status Start(const protocol::Command& command) {
    if (command.argv.empty()) return Fail(Fault::kBadInput, "the command is empty");
    const Account account = TRY(FindAccount(command.user));
    std::array<Fd, 3> theirs;
    TRY(command.rows != 0 ? OpenTerminal(command, theirs) : OpenPipes(command, theirs));
    for (const Fd* ours : {&in_, &out_, &err_}) {
      if (*ours) fcntl(ours->get(), F_SETFL, O_NONBLOCK);
    }
    // Lets an ordinary user open /dev/stdout.
    for (int n = theirs[0] ? 0 : 1; account.uid != 0 && n < 3; ++n) {
      if (fchown(theirs[n].get(), account.uid, -1) != 0) return FailErrno("fchown");
    }
    static const Fd nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    cgroup_ = TRY(Cgroup::Acquire());
    const Spawned child =
        Spawn(command, account,
              {(theirs[0] ? theirs[0] : nothing).get(), theirs[1].get(), theirs[2].get()},
              cgroup_->folder());
    ending_ = {
        .code = child.error, .pid = static_cast<uint32_t>(child.pid), .reason = child.reason};
    over_ = child.error != 0;
    return {};
  }

  Status OpenPipes(const protocol::Command& command, std::array<Fd, 3>& theirs) {
    if (command.with_input) std::tie(theirs[0], in_) = TRY(Pipe());
    std::tie(out_, theirs[1]) = TRY(Pipe());
    std::tie(err_, theirs[2]) = TRY(Pipe());
    return {};
  }

  Status OpenTerminal(const protocol::Command& command, std::array<Fd, 3>& theirs) {
    const winsize size{command.rows, command.columns};
    int master = -1;
    int slave = -1;
    if (openpty(&master, &slave, nullptr, nullptr, &size) != 0) return FailErrno("no terminal");
    const Fd ends[] = {Fd(master), Fd(slave)};  // These two are not close-on-exec.
    in_ = TRY(Duplicate(ends[0].get()));
    out_ = TRY(Duplicate(ends[0].get()));
    for (Fd& fd : theirs) fd = TRY(Duplicate(ends[1].get()));
    return {};
  }

  [[nodiscard]] bool WaitsForTree() const { return status_ && (whole_tree_ || killed_); }

  void Kill() {
    if (!cgroup_) return;
    cgroup_->Signal(SIGKILL);
    // Root may have moved itself out of the cgroup.
    if (!status_ && ending_.pid != 0) kill(-static_cast<pid_t>(ending_.pid), SIGKILL);
    if (!std::exchange(killed_, true)) give_up_at_ = After(kTimeToDie);
    deadline_ = After(200ms);
  }

  void WatchProcesses() {
    if (!cgroup_) {
      over_ = true;
      return;
    }
    const bool ended = status_ && (!WaitsForTree() || cgroup_->Empty());
    if (!ended && Now() < deadline_) return;
    if (!killed_) {
      ending_.duration_ms = static_cast<uint64_t>(MillisSince(started_));
      ending_.first_ended = status_.has_value();
      const bool signaled = status_ && WIFSIGNALED(*status_);
      if (status_) ending_.code = signaled ? WTERMSIG(*status_) : WEXITSTATUS(*status_);
      if (signaled && !ended) ending_.code += 128;
      ending_.kind = !ended     ? Ending::Kind::kTimedOut
                     : signaled ? Ending::Kind::kSignaled
                                : Ending::Kind::kExited;
    }
    over_ = ended || Now() >= give_up_at_;
    if (!over_) Kill();
  }

  // All that was written before the end is sent, but a descendant's endless output is not awaited.
  void FinishOnceDrained() {
    for (const int n : {0, 1}) {
      while (left_[n] > 0) {
        if (room() == 0) return;
        const size_t count =
            n == 0 ? Forward(out_, protocol::kData) : Forward(err_, protocol::kErrorData);
        left_[n] = count == 0 ? 0 : left_[n] - std::min(left_[n], count);
      }
    }
    Finish(ending_);
  }

  const bool whole_tree_;
  const Deadline started_ = Now();
  Deadline deadline_ = kNever;
  Deadline give_up_at_ = kNever;
  Fd in_, out_, err_;
  std::optional<Cgroup> cgroup_;
  std::optional<int> status_;  // Of the first process, from wait.
  Ending ending_;
  bool killed_ = false;
  bool over_ = false;  // Whether `ending_` is final.
  size_t left_[2] = {kPipeSize, kPipeSize};
};

}  // namespace

TaskPtr NewCommandTask(Address address, const protocol::Command& command) {
  return std::make_unique<CommandTask>(address, command);
}

}  // namespace blastcell::guest
