#include "behaviour/watch.h"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/guarded.h"
#include "base/text.h"
#include "base/wire.h"
#include "behaviour/recorder.h"
#include "engine/sandbox/guest.h"
#include "engine/sandbox/lag_monitor.h"
#include "model/kernel_log.h"
#include "protocol/frames.h"

namespace blastcell::behaviour {

struct WatchState {
  Recorder recorder;
  Run run;
  std::optional<sandbox::Ending> ending;
  uint64_t output_cut = 0;
  Millis elapsed{};        // At the fork.
  bool following = false;  // The sample is over, and its scheduled work is awaited.
  bool forked = false;
  bool last_moment_passed = false;
};

struct Checkpoint {
  Activity activity;
  WatchState state;
};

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
         event.op != FileEvent::Op::kDelete &&
         (event.path.starts_with("/var/spool/cron/") || event.path == "/etc/crontab" ||
          event.path.starts_with("/etc/cron.d/"));
}

class Watcher {
 public:
  Watcher(sandbox::Sandbox& guest, const WatchSettings& settings, Activity& activity,
          WatchState state)
      : guest_(guest),
        settings_(settings),
        activity_(activity),
        state_(std::move(state)),
        monitor_({&guest}),
        started_(Now() - state_.elapsed),
        last_moment_(state_.last_moment_passed ? nullptr : settings.on_last_moment) {}

  Status Start(const std::string& options) {
    Expected<Stream> trace = sandbox::StartTrace(guest_, options);
    if (!trace) return Fail(Fault::kLab, trace.error().message);  // Never the caller's mistake.
    trace_.emplace(std::move(*trace));
    command_.emplace(TRY(sandbox::StartCommand(guest_, settings_.command)));
    StartReaders();
    return {};
  }

  // Takes up the streams that were parked for a fork.
  Status Adopt() {
    const auto adopt = [&](uint8_t request) {
      return guest_.Open(protocol::kAdopt, wire::Encode(protocol::Number{request}));
    };
    trace_.emplace(TRY(adopt(protocol::kTrace)));
    if (!state_.ending) command_.emplace(TRY(adopt(protocol::kExec)));
    StartReaders();
    return {};
  }

  Expected<Run> Go() {
    Lock lock(mutex_);
    const bool ended =
        state_.following || TRY(Await(lock, settings_.timeout, [this] { return SampleIsOver(); }));
    if (!state_.following) state_.run.duration_ms = Elapsed().count();
    if (!ended && lost_.empty()) Kill(lock);
    if (ended) changed_.wait_for(lock, settings_.linger, [this] { return !lost_.empty(); });
    if (state_.following || (ended && ShouldFollow())) TRY(Follow(lock));
    state_.run.lag = monitor_.Read();
    if (lost_.empty()) StopTrace(lock);
    Conclude(ended);
    closed_ = true;
    return std::move(state_.run);
  }

 private:
  [[nodiscard]] Millis Elapsed() const { return std::chrono::floor<Millis>(Now() - started_); }

  void StartReaders() {
    const auto read = [this](Stream& stream) {
      return std::jthread([this, &stream](const std::stop_token& stop) {
        const Status read = Guarded([&]() -> Status {
          Read(stream, stop);
          return {};
        });
        if (read) return;
        const Lock lock(mutex_);
        lost_ = failure_ = read.error().message;
        --readers_;
        changed_.notify_all();
      });
    };
    const bool with_command = !state_.ending;
    readers_ = with_command ? 2 : 1;
    trace_reader_ = read(*trace_);
    if (with_command) command_reader_ = read(*command_);
  }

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
      } else if (!parking_ || event->ending.reason != protocol::kParked) {
        &stream == &*trace_ ? OnTrace(*event) : OnCommand(*event);
        if (event->kind != Stream::Event::Kind::kEnd) continue;
      }
      if (--readers_ == 0) lost_ = failure_;
      return;
    }
  }

  void OnTrace(const Stream::Event& event) {
    heard_ = Now();
    if (event.kind == Stream::Event::Kind::kOut) state_.recorder.Feed(event.bytes);
    trace_ended_ = event.kind == Stream::Event::Kind::kEnd;
  }

  void OnCommand(const Stream::Event& event) {
    if (event.kind == Stream::Event::Kind::kEnd) {
      state_.ending = event.ending;
      return;
    }
    std::string& text = event.kind == Stream::Event::Kind::kOut ? state_.run.out : state_.run.err;
    const size_t room = kMaxOutputBytes - text.size();
    text.append(event.bytes, 0, room);
    state_.output_cut += event.bytes.size() - std::min(room, event.bytes.size());
  }

  // The cgroup that the agent waits on can be left, so the trace has to agree.
  [[nodiscard]] bool SampleIsOver() const {
    if (!state_.ending) return false;
    if (state_.ending->kind == sandbox::Ending::Kind::kNotStarted || activity_.lost_events > 0)
      return true;
    return state_.recorder.sample_ended() &&
           (!settings_.command.wait_for_descendants || state_.recorder.alive() == 0);
  }

  // False at the deadline, on a request to finish, and if the guest is lost.
  Expected<bool> Await(Lock& lock, Millis until, const std::function<bool()>& done) {
    while (true) {
      if (state_.recorder.TakeHold()) CallLastMoment(lock);
      if (done()) return true;
      ForkIfDue(lock);
      const Deadline deadline = started_ + until;
      if (settings_.on_news) settings_.on_news();
      if (state_.recorder.TakeIdle() && settings_.on_idle) settings_.on_idle();
      const model::Request request =
          settings_.request ? settings_.request() : model::Request::kNone;
      if (request == model::Request::kCancel)
        return Fail(Fault::kCancelled, "the job was cancelled");
      state_.run.finished_early = request == model::Request::kFinish;
      if (state_.run.finished_early || !lost_.empty() || Now() >= deadline) return false;
      changed_.wait_until(lock, std::min(deadline, After(kPoll)));
    }
  }

  // Parking disarms the stopper, so a wanted fork must not come before the planned one.
  void ForkIfDue(Lock& lock) {
    if (settings_.on_fork && !state_.forked) {
      const std::optional<int64_t> stopped_at = state_.recorder.stopped_at_ms();
      if (stopped_at) Fork(lock, settings_.on_fork, *stopped_at);
    } else if (settings_.wants_fork && state_.recorder.sample_seen() && lost_.empty() &&
               settings_.wants_fork()) {
      Fork(lock, settings_.on_wanted_fork, Elapsed().count() + state_.recorder.skipped_ms());
    }
  }

  // Parks both streams, has the guest copied, and goes on.
  void Fork(Lock& lock, const std::function<void(CheckpointPtr, int64_t)>& copy, int64_t time_ms) {
    state_.forked = parking_ = true;
    state_.elapsed = Elapsed();
    lock.unlock();
    const Expected<Stream> request = guest_.Open(protocol::kPark, "");
    lock.lock();
    const bool parked = changed_.wait_for(lock, kTimeToStop, [this] { return readers_ == 0; });
    parking_ = false;
    if (lost_.empty() && (!parked || trace_ended_)) lost_ = "its agent stopped answering";
    if (!lost_.empty()) return;
    // No reader runs now, so the lock may stay held.
    if (state_.following || !SampleIsOver()) {
      copy(std::make_shared<Checkpoint>(Checkpoint{activity_, state_}), time_ms);
    }
    if (const Status adopted = Adopt(); !adopted) lost_ = adopted.error().message;
    started_ = Now() - state_.elapsed;
  }

  void CallLastMoment(Lock& lock) {
    if (!last_moment_) return;
    state_.last_moment_passed = true;
    lock.unlock();
    std::exchange(last_moment_, nullptr)();
    (void)trace_->Write("+", After(kSilence));
    lock.lock();
    if (state_.recorder.missed_hold()) {
      state_.run.notes.emplace_back("the guest's memory was taken after the sample had ended");
    }
  }

  void Kill(Lock& lock) {
    if (settings_.on_timeout) settings_.on_timeout();
    CallLastMoment(lock);
    if (command_) (void)command_->Signal(SIGKILL);
    changed_.wait_for(lock, kTimeToDie, [this] { return state_.ending || !lost_.empty(); });
  }

  [[nodiscard]] bool ShouldFollow() const {
    using enum WatchSettings::Follow;
    return settings_.follow == kAlways ||
           (settings_.follow == kIfScheduled && !state_.recorder.service_ran() &&
            std::ranges::any_of(activity_.files, SchedulesWork));
  }

  Status Follow(Lock& lock) {
    state_.following = true;
    const Millis limit = settings_.timeout;
    const int64_t until_ms = state_.recorder.skipped_ms() + kFollowGuest.count();
    TRY(Await(lock, std::min(limit, Elapsed() + kFollowReal), [&] {
      return state_.recorder.service_ran() || state_.recorder.skipped_ms() >= until_ms;
    }));
    if (state_.run.finished_early) return {};
    if (!state_.recorder.service_ran()) {
      if (settings_.follow == WatchSettings::Follow::kIfScheduled) {
        state_.run.notes.emplace_back(
            "work handed to cron or at did not come due while the lab watched");
      }
    } else if (!TRY(Await(lock, limit, [this] { return state_.recorder.alive() == 0; }))) {
      state_.run.notes.emplace_back("work that it left behind was still running at the end");
    }
    return {};
  }

  void StopTrace(Lock& lock) {
    CallLastMoment(lock);
    heard_ = Now();
    const Deadline limit = After(kTimeToStop);
    (void)trace_->CloseWrite();
    while (!trace_ended_ && lost_.empty()) {
      if (Now() > std::min(limit, heard_ + kSilence)) lost_ = "its agent stopped answering";
      changed_.wait_for(lock, kPoll);
    }
  }

  void SetEnding(bool ended) {
    using Kind = sandbox::Ending::Kind;
    Run& run = state_.run;
    run.ending = !lost_.empty() ? model::RunEnding::kGuestLost : model::RunEnding::kTimedOut;
    if (state_.ending && state_.ending->kind == Kind::kExited) run.exit_code = state_.ending->code;
    if (!ended || !lost_.empty()) return;
    if (state_.ending->kind == Kind::kExited) {
      run.ending = model::RunEnding::kExited;
    } else if (state_.ending->kind == Kind::kNotStarted) {
      run.ending = model::RunEnding::kNotStarted;
      run.start_error = state_.ending->code;
    } else {
      run.ending = model::RunEnding::kSignaled;
      run.signal = state_.ending->code;
    }
  }

  void Conclude(bool ended) {
    SetEnding(ended);
    state_.run.guest_alive = lost_.empty();
    if (!state_.run.guest_alive) {
      uint64_t from = 0;
      const std::string panic = model::FindKernelPanic(guest_.Console(from));
      state_.run.problems.push_back("the guest was lost: " + (panic.empty() ? lost_ : panic));
    } else if (!state_.recorder.intact() || (state_.run.ending != model::RunEnding::kNotStarted &&
                                             !state_.recorder.sample_seen())) {
      state_.run.problems.emplace_back("the tracer did not work throughout the run");
    }
    if (state_.following && state_.run.finished_early) {
      state_.run.problems.emplace_back(
          "the job was finished on request before the sample's later work was over");
    }
    if (state_.output_cut > 0) {
      state_.run.problems.push_back(Cat("output was cut at ", FormatSize(kMaxOutputBytes), ", and ",
                                        FormatSize(state_.output_cut), " more were dropped"));
    }
  }

  sandbox::Sandbox& guest_;
  const WatchSettings& settings_;
  std::mutex mutex_;  // For all that follows, but the streams.
  std::condition_variable changed_;
  Activity& activity_;
  WatchState state_;
  sandbox::LagMonitor monitor_;
  Deadline started_;  // Moved on by the time that a fork takes.
  std::optional<Stream> trace_;
  std::optional<Stream> command_;
  std::function<void()> last_moment_;
  Deadline heard_;
  int readers_ = 0;
  bool parking_ = false;
  bool trace_ended_ = false;
  bool closed_ = false;
  std::string failure_;
  std::string lost_;
  std::jthread trace_reader_;
  std::jthread command_reader_;
};

}  // namespace

WatchSettings WatchSettings::Then(sandbox::Command next, model::ProcessOrigin its_origin) const {
  WatchSettings later = *this;
  later.command = std::move(next);
  later.command.wait_for_descendants = true;
  later.origin = its_origin;
  later.fork_at.clear();
  later.on_fork = nullptr;
  later.wants_fork = nullptr;
  later.on_last_moment = nullptr;
  return later;
}

Expected<Run> Watch(sandbox::Sandbox& guest, const WatchSettings& settings, Activity& activity) {
  std::vector<std::string> options;
  if (settings.skip_sleeps) options.emplace_back("skip");
  if (!settings.memory_folder.empty()) options.emplace_back("memory");
  if (settings.on_last_moment) options.emplace_back("hold");
  if (settings.on_idle) options.emplace_back("idle");
  if (settings.user_is_present) options.emplace_back("present");
  if (!settings.fork_at.empty()) options.push_back("stop=" + settings.fork_at);
  if (!settings.volume.empty()) options.push_back("volume=" + settings.volume);
  if (!settings.mac.empty()) options.push_back("mac=" + settings.mac);
  Recorder recorder(activity, settings.origin, settings.with_services);
  recorder.KeepMemoryIn(settings.memory_folder);
  Watcher watcher(guest, settings, activity, {std::move(recorder)});
  TRY(watcher.Start(Join(options, " ")));
  return watcher.Go();
}

Expected<Run> ResumeWatch(sandbox::Sandbox& guest, const WatchSettings& settings,
                          const Checkpoint& checkpoint, Activity& activity) {
  activity = checkpoint.activity;
  WatchState state = checkpoint.state;
  state.recorder = Recorder(checkpoint.state.recorder, activity);
  Watcher watcher(guest, settings, activity, std::move(state));
  TRY(watcher.Adopt());
  return watcher.Go();
}

}  // namespace blastcell::behaviour
