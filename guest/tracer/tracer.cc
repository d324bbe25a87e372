#include "guest/tracer/tracer.h"

#include <malloc.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <cstring>

#include "base/files.h"
#include "base/text.h"
#include "guest/tracer/file_capture.h"
#include "guest/tracer/hooks.h"
#include "guest/tracer/idleness.h"
#include "guest/tracer/records.h"
#include "guest/tracer/ring.h"
#include "guest/tracer/skipper.h"
#include "guest/tracer/stopper.h"

namespace blastcell::guest {
namespace {

constexpr std::chrono::nanoseconds kTick = 50ms;
constexpr std::chrono::nanoseconds kSkippingTick = 5ms;
constexpr Millis kTimeToSettle = 50ms;  // For the services that a skip has woken.
constexpr Millis kLongestHold = 60s;    // In case the host never ends it.

// Now and then the kernel lets starved processes run, but only ordinary ones. A real-time thread
// below the agent waits for as long as the agent is busy.
void RankBelowAgent(pid_t thread) {
  const sched_param priority{.sched_priority = 1};
  sched_setscheduler(thread, SCHED_FIFO, &priority);
}

bool HasMemory(int64_t thread) { return Exists(Cat("/proc/", thread, "/exe")); }

class BpfTracer final : public Tracer {
 public:
  BpfTracer(Hooks hooks, Ring ring, FileCapture capture, Fd poll, Fd timer)
      : hooks_(hooks),
        ring_(ring),
        capture_(std::move(capture)),
        skipper_(hooks.state()),
        stopper_(hooks_),
        poll_(std::move(poll)),
        timer_(std::move(timer)) {}

  // The options are words. "memory": copy each process's memory as it exits. "skip": skip sleeps.
  // "hold": as the first process exits, tell the host and keep it there until EndHold.
  // "idle": tell the host when the guest waits with a socket open. "stop=POINT": as Stopper::Arm.
  Status Start(std::string_view options) override {
    std::string point;
    for (const std::string& word : Split(options, ' ')) {
      if (word.starts_with("stop=")) point = word.substr(5);
    }
    confirm_stop_ = !point.empty();
    copy_memory_ = options.find("memory") != std::string_view::npos;
    skip_ = options.find("skip") != std::string_view::npos;
    hold_ = options.find("hold") != std::string_view::npos;
    tell_idle_ = options.find("idle") != std::string_view::npos;
    first_pid_ = 0;
    tallied_ = 0;
    const std::string sockets = OpenSockets();
    skipper_.Start(sockets);
    network_wait_ = NetworkWait(sockets);
    hooks_.state().agent_pid = getpid();
    TRY(hooks_.AttachCalls());
    if (copy_memory_ || hold_) TRY(hooks_.AttachDying());
    TRY(capture_.Start());
    TRY(stopper_.Arm(point));
    // An urgent event must bring us in before the sample takes its next step.
    const sched_param priority{.sched_priority = 50};
    sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority);
    hooks_.state().lost = 0;
    hooks_.state().recording = 1;
    WakeIn(kTick);
    return {};
  }

  [[nodiscard]] int fd() const override { return poll_.get(); }

  void Drain(std::string& out, size_t room) override {
    if (hooks_.state().recording == 0) return;
    if (holding()) return;
    const size_t before = out.size();
    const size_t size = before + room;
    Confirm(out);
    TakeEvents(out, size);
    if (stopper_.TakeDue()) AppendRecord(out, {.kind = BC_STOP});
    capture_.Collect();
    capture_.Send(out, size);
    WakeIn(0ns);  // Ours is not a timer to skip to.
    const bool quiet = first_pid_ != 0 && out.size() == before;
    if (quiet && tell_idle_ && network_wait_.Began()) AppendRecord(out, {.kind = BC_IDLE});
    const bool skipped = quiet && skip_ && skipper_.Step(stopper_.slack());
    if (skipped || hooks_.state().lost + capture_.missed() != tallied_) Tally(out, BC_RUNNING);
    const bool busy = capture_.busy() || !ring_.Peek().empty();
    if (skipped) skipping_until_ = After(kTimeToSettle);
    WakeIn(busy ? 1ns : Now() < skipping_until_ ? kSkippingTick : kTick);
  }

  void Stop(std::string& out) override {
    hooks_.state().recording = 0;
    EndHold();
    WakeIn(0ns);
    stopper_.Disarm();
    Confirm(out);
    TakeEvents(out, SIZE_MAX);
    stopper_.Release();
    capture_.Stop();
    capture_.Send(out, SIZE_MAX);
    Tally(out, hooks_.Probe() ? BC_STOPPED_INTACT : BC_STOPPED_DEAF);
  }

  void Disarm() override { stopper_.Disarm(); }
  void Release() override { stopper_.Release(); }
  Status Age(Millis uptime) override { return skipper_.Age(uptime); }

  [[nodiscard]] bool holding() const override { return Now() < hold_until_; }

  void EndHold() override {
    hold_ = false;
    hold_until_ = {};
  }

  [[nodiscard]] Millis skipped() const override {
    return hooks_.state().recording != 0 ? skipper_.skipped() : 0ms;
  }

 private:
  void TakeEvents(std::string& out, size_t size) {
    for (std::string_view record; out.size() < size && !(record = ring_.Peek()).empty();) {
      bc_event event{};
      std::memcpy(&event, record.data(), sizeof event);
      if (event.kind == BC_UNLINK || event.kind == BC_RENAME) capture_.NoteDeletion();
      if (event.kind == BC_CALL && event.a == BC_CALL_memfd_create && event.b >= 0) {
        capture_.HoldMemfd(event.pid, event.b);
      }
      if (event.kind == BC_FORK && event.pid == BC_AGENT && first_pid_ == 0) first_pid_ = event.a;
      if (event.kind == BC_STOP) stopper_.OnStopped(static_cast<pid_t>(event.pid));
      if (event.kind == BC_DYING) {
        OnDying(event, out);
      } else {
        out += record;
      }
      ring_.Pop(record);
    }
  }

  void OnDying(bc_event event, std::string& out) {
    RankBelowAgent(static_cast<pid_t>(event.a));
    if (copy_memory_) capture_.CopyMemory(event.pid, event.a);
    if (!hold_ || event.pid != first_pid_) return;
    hold_until_ = Now() + kLongestHold;
    event.b = HasMemory(event.a) ? 0 : 1;
    AppendRecord(out, event);
  }

  void Confirm(std::string& out) {
    if (std::exchange(confirm_stop_, false)) AppendRecord(out, {.kind = BC_STOP, .a = 1});
  }

  void Tally(std::string& out, bc_health health) {
    bc_event event{.kind = BC_TALLY};
    event.a = hooks_.state().lost;
    event.b = capture_.missed();
    event.c = health;
    event.d = skipper_.skipped().count();
    tallied_ = event.a + event.b;
    AppendRecord(out, event);
  }

  // Also clears a timer that has run out. Zero means never.
  void WakeIn(std::chrono::nanoseconds wait) {
    const itimerspec when{.it_value = {.tv_nsec = wait.count()}};
    timerfd_settime(timer_.get(), 0, &when, nullptr);
  }

  Hooks hooks_;
  Ring ring_;
  FileCapture capture_;
  Skipper skipper_;
  NetworkWait network_wait_;
  Stopper stopper_;
  Fd poll_;
  Fd timer_;
  bool copy_memory_ = false;
  bool skip_ = false;
  bool hold_ = false;
  bool tell_idle_ = false;
  bool confirm_stop_ = false;
  uint32_t first_pid_ = 0;
  Deadline hold_until_;
  Deadline skipping_until_;
  uint64_t tallied_ = 0;
};

}  // namespace

Expected<std::unique_ptr<Tracer>> Tracer::Load() {
  const Hooks hooks = TRY(Hooks::Load());
  const Ring ring = TRY(Ring::Map(hooks.ring()));
  FileCapture capture = TRY(FileCapture::Create());
  Fd poll(epoll_create1(EPOLL_CLOEXEC));
  Fd timer(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
  for (const int fd : {hooks.ring(), timer.get()}) {
    epoll_event event{.events = EPOLLIN};
    if (epoll_ctl(poll.get(), EPOLL_CTL_ADD, fd, &event) != 0) return FailErrno("cannot poll");
  }
  auto tracer = std::make_unique<BpfTracer>(hooks, ring, std::move(capture), std::move(poll),
                                            std::move(timer));
  malloc_trim(0);  // Loading took megabytes.
  return tracer;
}

}  // namespace blastcell::guest
