#pragma once
#include <sys/types.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "engine/sandbox/sandbox.h"
#include "model/lag.h"

namespace blastcell::sandbox {

// Measures the Lag of some guests from its creation on, by asking the host's kernel about their
// processes ten times a second. The guests have no say in it. Thread-safe.
class LagMonitor {
 public:
  explicit LagMonitor(const std::vector<const Sandbox*>& guests);

  model::Lag Read();
  Millis Lost();  // As Read().Lost(), but cheap enough for a loop.

 private:
  struct Process {
    pid_t pid = 0;
    bool is_network = false;
    std::map<std::string, std::chrono::nanoseconds> waits;  // So far, of each thread.
  };
  struct Delay {
    Millis waited{};
    Millis stopped{};
  };
  static Delay Sample(Process& process, Millis interval);
  void Tick();  // With the mutex held.

  std::mutex mutex_;
  std::condition_variable_any stopping_;
  std::vector<Process> processes_;
  Deadline last_ = Now();
  model::Lag lag_{last_};
  Millis lost_{};
  std::jthread thread_;
};

// Whether the record of a guest's network has a lookup or a connection, or cannot be had.
bool UsedNetwork(const Sandbox& guest);

}  // namespace blastcell::sandbox
