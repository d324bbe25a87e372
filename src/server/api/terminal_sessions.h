#pragma once
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "server/api/commands.h"

namespace blastcell::api {

// A command on a terminal that runs whether or not anybody is attached. Thread-safe.
class TerminalSession {
 public:
  static constexpr size_t kKeptBytes = 256 << 10;

  struct Output {
    bool skipped = false;  // Some that came before `bytes` is no longer kept.
    std::string bytes;
    std::optional<Expected<sandbox::Ending>> ending;  // If these are the last.
  };

  explicit TerminalSession(RunningCommand command);

  // The output from byte `from` on, which it moves past them. Empty if none came by the deadline.
  Output Read(uint64_t& from, Deadline deadline);
  sandbox::Stream& stream() { return stream_; }  // For input only.
  bool ended();

 private:
  void Record(const std::stop_token& stop);

  sandbox::Stream stream_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string kept_;
  uint64_t dropped_ = 0;  // Bytes before `kept_`.
  std::optional<Expected<sandbox::Ending>> ending_;
  std::jthread recorder_;
};

// The sessions of one server. Each caller has names of its own in each sandbox. Thread-safe.
class TerminalSessions {
 public:
  static constexpr size_t kMaxPerSandbox = 8;
  using Pointer = std::shared_ptr<TerminalSession>;

  // Starts `command`, unless that session is running.
  Expected<Pointer> Open(sandbox::Sandbox& box, const Caller& caller, const std::string& name,
                         sandbox::Command command);

 private:
  using Key = std::tuple<std::string, std::string, std::string>;  // Sandbox, caller and name.

  Expected<Pointer> Find(const Key& key);  // Null if there is room for it. Needs `mutex_`.

  std::mutex mutex_;
  std::map<Key, Pointer> sessions_;
};

}  // namespace blastcell::api
