#include "engine/sandbox/lag_monitor.h"

#include <algorithm>

#include "base/guarded.h"
#include "base/text.h"

namespace blastcell::sandbox {
namespace {

constexpr Millis kInterval = 100ms;
constexpr Millis kServerStopped = 1s;  // If a tick comes so late.

// The second figure of schedstat is the time spent on a run queue. It grows when a wait ends.
std::chrono::nanoseconds WaitOf(const Path& thread) {
  const std::vector<std::string> figures = Split(ReadFile(thread / "schedstat").value_or(""), ' ');
  return std::chrono::nanoseconds(figures.size() > 1 ? ParseInteger(figures[1]).value_or(0) : 0);
}

// It follows the name, which is in brackets and may hold any character.
char StateOf(const Path& thread) {
  const std::string stat = ReadFile(thread / "stat").value_or("");
  const size_t end = stat.rfind(')');
  return end != std::string::npos && end + 2 < stat.size() ? stat[end + 2] : 'X';
}

}  // namespace

LagMonitor::LagMonitor(const std::vector<const Sandbox*>& guests) {
  for (const Sandbox* guest : guests) {
    const auto add = [this](const std::vector<pid_t>& pids, bool is_network) {
      if (!pids.empty()) Sample(processes_.emplace_back(Process{pids[0], is_network}), 0ms);
    };
    add(guest->Describe().pids, false);
    if (const auto link = guest->Network()) add(link->pids(), true);
  }
  thread_ = std::jthread([this](const std::stop_token& stop) {
    // If this ends early, the next tick finds the server to have been stopped.
    (void)Guarded([&]() -> Status {
      std::unique_lock lock(mutex_);
      while (!stopping_.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); }))
        Tick();
      return {};
    });
  });
}

// A process is as late as its latest thread.
LagMonitor::Delay LagMonitor::Sample(Process& process, Millis interval) {
  Delay delay;
  std::map<std::string, std::chrono::nanoseconds> waits;
  std::error_code gone;
  for (std::filesystem::directory_iterator at(Cat("/proc/", process.pid, "/task"), gone), end;
       at != end; at.increment(gone)) {
    const std::string id = at->path().filename();
    waits[id] = std::max(WaitOf(at->path()), process.waits[id]);
    delay.waited =
        std::max(delay.waited, std::chrono::round<Millis>(waits[id] - process.waits[id]));
    const char state = StateOf(at->path());
    if (state == 'T' || state == 't') delay.stopped = interval;
    if (state == 'D') delay.waited = std::max(delay.waited, interval);
  }
  process.waits = std::move(waits);
  return delay;
}

void LagMonitor::Tick() {
  model::Lag::Tick tick{Now()};
  const auto interval = std::chrono::round<Millis>(tick.at - std::exchange(last_, tick.at));
  if (interval >= kServerStopped) tick.stopped = interval;
  for (Process& process : processes_) {
    const Delay delay = Sample(process, interval);
    Millis& waited = process.is_network ? tick.network_waited : tick.waited;
    Millis& stopped = process.is_network ? tick.network_stopped : tick.stopped;
    waited = std::max(waited, delay.waited);
    stopped = std::max(stopped, delay.stopped);
  }
  lag_.Add(tick);
  lost_ = std::min(lost_ + tick.lost(), lag_.elapsed());
}

model::Lag LagMonitor::Read() {
  const std::lock_guard lock(mutex_);
  Tick();
  return lag_;
}

Millis LagMonitor::Lost() {
  const std::lock_guard lock(mutex_);
  if (Now() - last_ > kInterval) Tick();
  return lost_;
}

bool UsedNetwork(const Sandbox& guest) {
  const auto link = guest.Network();
  if (!link) return true;
  const model::Traffic traffic = link->Report();
  return !traffic.dns.empty() || !traffic.connections.empty();
}

}  // namespace blastcell::sandbox
