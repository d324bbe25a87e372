#include "detonate/watch.h"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "detonate/recorder.h"
#include "sandbox/guest.h"

namespace blastcell::detonate {
namespace {

using sandbox::Stream;
using Lock = std::unique_lock<std::mutex>;

constexpr Millis kPoll = 100ms;
constexpr Millis kTimeToDie = 10s;
constexpr Millis kSilence = 20s;      // An agent that owes us the end of the trace is then lost.
constexpr Millis kTimeToStop = 180s;  // Also if it keeps talking.
constexpr Millis kFollowReal = 15s;
constexpr Millis kFollowGuest = 65min;

bool SchedulesWork(const FileEvent& event) {
  return event.error == 0 && event.op != FileEvent::Op::kRead &&
         event.op != FileEvent::Op::kRemove &&
         (event.path.starts_with("/var/spool/cron/") || event.path.starts_with("/etc/cron"));
}

std::string PanicLine(const sandbox::Sandbox& guest) {
  uint64_t from = 0;
  const std::string console = guest.Console(from);
  const size_t start = console.rfind("Kernel panic");
  if (start == std::string::npos) return "";
  const size_t size = std::min<size_t>(console.find_first_of("\r\n", start) - start, 200);
  return Printable(console.substr(start, size));
}

class Watcher {
 public:
  Watcher(sandbox::Sandbox& guest, const WatchSettings& settings, Activity& activity, Stream trace,
          Stream command)
      : guest_(guest),
        settings_(settings),
        activity_(activity),
        recorder_(activity, settings.origin, settings.with_services),
        trace_(std::move(trace)),
        command_(std::move(command)),
        last_moment_(settings.on_last_moment) {}

  Expected<Run> Go() {
    const std::jthread trace_reader([this](const std::stop_token& stop) { Read(trace_, stop); });
    const std::jthread command_reader(
        [this](const std::stop_token& stop) { Read(command_, stop); });
    Lock lock(mutex_);
    const Deadline limit = started_ + settings_.timeout;
    const bool ended = TRY(Await(lock, limit, [this] { return SampleIsOver(); }));
    run_.duration_ms = static_cast<int64_t>(MillisSince(started_));
    if (!ended && lost_.empty()) Kill(lock);
    if (ended && ShouldFollow()) TRY(Follow(lock, limit));
    if (lost_.empty()) StopTrace(lock);
    Conclude(ended);
    closed_ = true;
    return std::move(run_);
  }

 private:
  void Read(Stream& stream, const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const auto event = stream.Read(After(kPoll));
      if (!event && event.error().fault == Fault::kTimeout) continue;
      const Lock lock(mutex_);
      if (closed_) return;
      changed_.notify_all();
      if (!event) {
        // The other stream may still hold evidence, so the guest is lost only once both say so.
        failure_ = event.error().message;
      } else {
        &stream == &trace_ ? OnTrace(*event) : OnCommand(*event);
        if (event->kind != Stream::Event::Kind::kEnd) continue;
      }
      if (--readers_ == 0) lost_ = failure_;
      return;
    }
  }

  void OnTrace(const Stream::Event& event) {
    heard_ = Now();
    if (event.kind == Stream::Event::Kind::kOut) recorder_.Feed(event.bytes);
    trace_ended_ = event.kind == Stream::Event::Kind::kEnd;
  }

  void OnCommand(const Stream::Event& event) {
    if (event.kind == Stream::Event::Kind::kEnd) {
      ending_ = event.ending;
      return;
    }
    std::string& text = event.kind == Stream::Event::Kind::kOut ? run_.out : run_.err;
    const size_t room = kMaxOutputBytes - text.size();
    text.append(event.bytes, 0, room);
    output_cut_ += event.bytes.size() - std::min(room, event.bytes.size());
  }

  // The cgroup that the agent waits on can be left, so the trace has to agree.
  [[nodiscard]] bool SampleIsOver() const {
    if (!ending_) return false;
    if (ending_->kind == sandbox::Ending::Kind::kNotStarted || activity_.lost_events > 0)
      return true;
    return recorder_.sample_ended() &&
           (!settings_.command.wait_for_descendants || recorder_.alive() == 0);
  }

  // False at the deadline, on a request to finish, and if the guest is lost.
  Expected<bool> Await(Lock& lock, Deadline deadline, const std::function<bool()>& done) {
    while (true) {
      if (recorder_.TakeHold()) CallLastMoment(lock);
      if (done()) return true;
      if (settings_.on_news) settings_.on_news();
      const jobs::Request request = settings_.request ? settings_.request() : jobs::Request::kNone;
      if (request == jobs::Request::kCancel) return Fail(Fault::kConflict, "the job was cancelled");
      run_.finished_early = request == jobs::Request::kFinish;
      if (run_.finished_early || !lost_.empty() || Now() >= deadline) return false;
      changed_.wait_until(lock, std::min(deadline, After(kPoll)));
    }
  }

  void CallLastMoment(Lock& lock) {
    if (!last_moment_) return;
    lock.unlock();
    std::exchange(last_moment_, nullptr)();
    lock.lock();
  }

  void Kill(Lock& lock) {
    CallLastMoment(lock);
    (void)command_.Signal(SIGKILL);
    changed_.wait_for(lock, kTimeToDie, [this] { return ending_ || !lost_.empty(); });
  }

  [[nodiscard]] bool ShouldFollow() const {
    using enum WatchSettings::Follow;
    return settings_.follow == kAlways ||
           (settings_.follow == kIfScheduled && !recorder_.service_ran() &&
            std::ranges::any_of(activity_.files, SchedulesWork));
  }

  Status Follow(Lock& lock, Deadline limit) {
    const int64_t until_ms = recorder_.skipped_ms() + kFollowGuest.count();
    TRY(Await(lock, std::min(limit, After(kFollowReal)),
              [&] { return recorder_.service_ran() || recorder_.skipped_ms() >= until_ms; }));
    if (!recorder_.service_ran()) {
      if (settings_.follow == WatchSettings::Follow::kIfScheduled) {
        run_.notes.emplace_back("work handed to cron or at did not come due while the lab watched");
      }
    } else if (!TRY(Await(lock, limit, [this] { return recorder_.alive() == 0; }))) {
      run_.notes.emplace_back("work started by cron or at was still running at the end");
    }
    return {};
  }

  void StopTrace(Lock& lock) {
    CallLastMoment(lock);
    heard_ = Now();
    const Deadline limit = After(kTimeToStop);
    (void)trace_.CloseWrite();
    while (!trace_ended_ && lost_.empty()) {
      if (Now() > std::min(limit, heard_ + kSilence)) lost_ = "its agent stopped answering";
      changed_.wait_for(lock, kPoll);
    }
  }

  void SetEnding(bool ended) {
    using enum sandbox::Ending::Kind;
    run_.ending = !lost_.empty() ? "guest_lost" : "timed_out";
    if (ending_ && ending_->kind == kExited) run_.exit_code = ending_->code;
    if (!ended || !lost_.empty()) return;
    run_.ending = ending_->kind == kExited       ? "exited"
                  : ending_->kind == kNotStarted ? "not_started"
                                                 : "signaled";
    if (run_.ending == "signaled") run_.signal = ending_->code;
    if (run_.ending == "not_started") run_.reason = DescribeError(ending_->code);
  }

  void Conclude(bool ended) {
    SetEnding(ended);
    run_.guest_alive = lost_.empty();
    if (!run_.guest_alive) {
      const std::string panic = PanicLine(guest_);
      run_.reason = panic.empty() ? lost_ : panic;
      run_.problems.push_back("the guest was lost: " + run_.reason);
    } else if (!recorder_.intact() || (run_.ending != "not_started" && !recorder_.sample_seen())) {
      run_.problems.emplace_back("the tracer did not work throughout the run");
    }
    if (output_cut_ > 0) {
      run_.problems.push_back(Cat("output was cut at ", FormatSize(kMaxOutputBytes), ", and ",
                                  FormatSize(output_cut_), " more were dropped"));
    }
  }

  sandbox::Sandbox& guest_;
  const WatchSettings& settings_;
  const Deadline started_ = Now();
  std::mutex mutex_;  // For all that follows, but the streams.
  std::condition_variable changed_;
  Activity& activity_;
  Recorder recorder_;
  Stream trace_;
  Stream command_;
  std::function<void()> last_moment_;
  Run run_;
  std::optional<sandbox::Ending> ending_;
  Deadline heard_;
  int readers_ = 2;
  bool trace_ended_ = false;
  bool closed_ = false;
  std::string failure_;
  std::string lost_;
  uint64_t output_cut_ = 0;
};

}  // namespace

Expected<Run> Watch(sandbox::Sandbox& guest, const WatchSettings& settings, Activity& activity) {
  const std::string options =
      Cat(settings.skip_sleeps ? "skip " : "", settings.copy_process_memory ? "memory " : "",
          settings.on_last_moment ? "hold " : "", settings.mac.empty() ? "" : "mac=", settings.mac);
  Expected<Stream> trace = sandbox::StartTrace(guest, options);
  if (!trace) return Fail(Fault::kLab, trace.error().message);  // Never the caller's mistake.
  Stream command = TRY(sandbox::StartCommand(guest, settings.command));
  return Watcher(guest, settings, activity, std::move(*trace), std::move(command)).Go();
}

}  // namespace blastcell::detonate
