#include "guest/tracer/tracer.h"

#include <sched.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <cstring>

#include "guest/tracer/hooks.h"
#include "guest/tracer/keeper.h"
#include "guest/tracer/records.h"
#include "guest/tracer/ring.h"

namespace blastcell::guest {
namespace {

constexpr std::chrono::nanoseconds kTick = 50ms;

class BpfTracer final : public Tracer {
 public:
  BpfTracer(Hooks hooks, Ring ring, Keeper keeper, Fd poll, Fd timer)
      : hooks_(hooks),
        ring_(ring),
        keeper_(std::move(keeper)),
        poll_(std::move(poll)),
        timer_(std::move(timer)) {}

  // The one option is the word "memory": copy each process's memory as it exits.
  Status Start(std::string_view options) override {
    copy_memory_ = options.find("memory") != std::string_view::npos;
    TRY(hooks_.AttachCalls());
    if (copy_memory_) TRY(hooks_.AttachDying());
    TRY(keeper_.Start());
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
    const size_t size = out.size() + room;
    TakeEvents(out, size);
    keeper_.Collect();
    keeper_.Send(out, size);
    if (hooks_.state().lost + keeper_.missed() != tallied_) Tally(out, BC_RUNNING);
    WakeIn(keeper_.busy() || !ring_.Peek().empty() ? 1ns : kTick);
  }

  void Stop(std::string& out) override {
    hooks_.state().recording = 0;
    WakeIn(0ns);
    TakeEvents(out, SIZE_MAX);
    keeper_.Stop();
    keeper_.Send(out, SIZE_MAX);
    Tally(out, hooks_.Probe() ? BC_STOPPED_INTACT : BC_STOPPED_DEAF);
  }

 private:
  void TakeEvents(std::string& out, size_t size) {
    for (std::string_view record; out.size() < size && !(record = ring_.Peek()).empty();) {
      bc_event event{};
      std::memcpy(&event, record.data(), sizeof event);
      if (event.kind == BC_UNLINK || event.kind == BC_RENAME) keeper_.NoteDeletion();
      if (event.kind == BC_CALL && event.a == BC_CALL_memfd_create && event.b >= 0) {
        keeper_.HoldMemfd(event.pid, event.b);
      }
      if (event.kind != BC_DYING) {
        out += record;
      } else if (copy_memory_) {
        keeper_.CopyMemory(event.pid, event.a);
      }
      ring_.Pop(record);
    }
  }

  void Tally(std::string& out, bc_health health) {
    bc_event event{.kind = BC_TALLY};
    event.a = hooks_.state().lost;
    event.b = keeper_.missed();
    event.c = health;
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
  Keeper keeper_;
  Fd poll_;
  Fd timer_;
  bool copy_memory_ = false;
  uint64_t tallied_ = 0;
};

}  // namespace

Expected<std::unique_ptr<Tracer>> Tracer::Load() {
  const Hooks hooks = TRY(Hooks::Load());
  const Ring ring = TRY(Ring::Map(hooks.ring()));
  Keeper keeper = TRY(Keeper::Create());
  Fd poll(epoll_create1(EPOLL_CLOEXEC));
  Fd timer(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
  for (const int fd : {hooks.ring(), timer.get()}) {
    epoll_event event{.events = EPOLLIN};
    if (epoll_ctl(poll.get(), EPOLL_CTL_ADD, fd, &event) != 0) return FailErrno("cannot poll");
  }
  return std::make_unique<BpfTracer>(hooks, ring, std::move(keeper), std::move(poll),
                                     std::move(timer));
}

}  // namespace blastcell::guest
