#pragma once
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/files.h"
#include "behaviour/trace_reader.h"

namespace blastcell::behaviour {

// Turns a trace into an Activity. The first child of the agent is the sample. The agent's other
// children are left out. So is the routine of the system's services, until one starts a program.
class Recorder {
 public:
  static constexpr size_t kMaxProcesses = 10'000;
  static constexpr size_t kMaxEvents = 200'000;
  static constexpr size_t kMaxTextBytes = 32 << 20;
  static constexpr size_t kMaxContentBytes = 128 << 20;
  static constexpr size_t kMaxContents = 3000;
  static constexpr size_t kMaxMemoryBytes = 1 << 30;

  // Adds to `activity`, so that a second boot can follow a first.
  Recorder(Activity& activity, model::ProcessOrigin origin, bool with_services);
  // Goes on from where `other` is, in a copy of its activity.
  Recorder(Recorder other, Activity& copy) : Recorder(std::move(other)) { activity_ = &copy; }
  // Process memory is too large to hold, so it goes to files in this folder, or nowhere.
  void KeepMemoryIn(Path folder) { memory_folder_ = std::move(folder); }
  void Feed(std::string_view bytes);

  [[nodiscard]] bool sample_seen() const { return sample_ != 0; }
  [[nodiscard]] bool sample_ended() const { return sample_ended_; }
  // With those that systemd is about to start.
  [[nodiscard]] size_t alive() const { return alive_ + starting_; }
  [[nodiscard]] int64_t skipped_ms() const { return activity_->skipped_ms + uncounted_skip_ms_; }
  [[nodiscard]] bool service_ran() const { return service_ran_; }
  [[nodiscard]] bool intact() const { return health_ == BC_STOPPED_INTACT && !garbled_; }
  // Whether the guest waits, with the sample about to exit, for its memory to be copied.
  bool TakeHold() { return std::exchange(holding_, false); }
  // Whether the guest is at rest with a socket open. True once for each such rest.
  bool TakeIdle() { return std::exchange(idle_, false); }
  [[nodiscard]] bool missed_hold() const { return missed_hold_; }
  [[nodiscard]] std::optional<int64_t> stopped_at_ms() const { return stopped_at_ms_; }

 private:
  struct Task {
    enum class Role { kShown, kNotYet, kService, kLab };
    Role role = Role::kService;
    int process = 0;  // 0 past the cap.
    size_t last_file = SIZE_MAX;
    bool starting = false;  // systemd has forked it to run a unit's command.
    bool adopted = false;   // From an earlier watch, so this one does not wait for it.
  };
  void Handle(const Record& record);
  void OnFork(const Record& record);
  void OnExec(const Record& record);
  void OnExit(const Record& record);
  void OnService(const Record& record);
  void OnFile(const Record& record, Task& task);
  void OnCall(const Record& record, Task& task);
  void OnSocket(const Record& record, const Task& task);
  void OnAct(const Record& record, const Task& task);
  void OnPipes(const Record& record, const Task& task);
  void OnTampering(const Record& record, const Task& task);
  void OnContent(const Record& record);
  void AppendMemory(std::string_view bytes);
  void OnTally(const Record& record);
  void OnStop(const Record& record);
  Task* Shown(const Record& record);
  void Show(Task& task);
  int AddProcess(Process process);
  bool HasRoom(size_t text_bytes);
  [[nodiscard]] int64_t TimeOf(const Record& record) const;

  Activity* activity_;
  model::ProcessOrigin origin_;
  bool with_services_;
  TraceReader reader_;
  std::unordered_map<uint32_t, Task> tasks_;
  std::unordered_map<uint32_t, int> last_process_;  // Outlasts the task.
  std::map<std::tuple<int, model::SocketAction, model::SocketProtocol, std::string, int>, size_t>
      sockets_;
  uint32_t sample_pid_ = 0;
  int sample_ = 0;
  bool sample_ended_ = false;
  bool service_ran_ = false;
  bool holding_ = false;
  bool missed_hold_ = false;
  bool idle_ = false;
  bool garbled_ = false;
  std::optional<int64_t> stopped_at_ms_;
  int64_t health_ = BC_RUNNING;
  size_t alive_ = 0;
  size_t starting_ = 0;
  int systemd_client_ = 0;  // The latest process.
  size_t text_bytes_ = 0;
  size_t content_bytes_ = 0;
  Path memory_folder_;
  size_t memory_bytes_ = 0;
  bool content_open_ = false;
  uint64_t start_ns_ = 0;
  int64_t start_ms_ = 0;
  int64_t uncounted_skip_ms_ = 0;  // Time skipped after the last process is not the sample's.
  std::array<uint64_t, 3> tally_{};
};

}  // namespace blastcell::behaviour
