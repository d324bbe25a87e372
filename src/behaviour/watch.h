#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "behaviour/activity.h"
#include "behaviour/outcome.h"
#include "engine/sandbox/sandbox.h"
#include "model/progress.h"

namespace blastcell::behaviour {

inline constexpr size_t kMaxOutputBytes = 1 << 20;  // Of each stream.

// All that is known of a run at the point where its guest is forked.
struct Checkpoint;
using CheckpointPtr = std::shared_ptr<const Checkpoint>;

struct WatchSettings {
  sandbox::Command command;
  Millis timeout{};  // On the host's clock, which the guest cannot move.
  model::ProcessOrigin origin = model::ProcessOrigin::kSample;
  std::string mac;     // Given to the guest's network card first, unless empty.
  std::string volume;  // The same for its root filesystem's UUID.
  bool user_is_present = false;
  bool skip_sleeps = false;
  Path memory_folder;  // Gets a copy of each process's memory, unless it is empty.
  bool with_services = false;
  Millis linger{};  // How long to go on tracing after the command, for what services then do.
  // Stay on for work that the command hands to cron or at, or in any case.
  enum class Follow { kNever, kIfScheduled, kAlways } follow = Follow::kNever;
  std::function<model::Request()> request;
  std::function<void()> on_news;     // Called often, while the activity may be read.
  std::function<void()> on_idle;     // The same, when the guest comes to rest with a socket open.
  std::function<void()> on_timeout;  // The same, before the command is killed.
  // Called once, with the sample's memory still in place: as it exits, or before it is killed.
  std::function<void()> on_last_moment;
  // With `fork_at` (guest/tracer/stopper.h), called once at that point, while the sample stands
  // still. A copy of the guest that is made then can be given to ResumeWatch.
  std::string fork_at;
  std::function<void(CheckpointPtr checkpoint, int64_t time_ms)> on_fork;
  // While `wants_fork` is true, `on_wanted_fork` is called likewise. That waits for `fork_at`.
  std::function<bool()> wants_fork;
  std::function<void(CheckpointPtr checkpoint, int64_t time_ms)> on_wanted_fork;

  // For a later command of the same run, which neither forks nor has its memory taken.
  [[nodiscard]] WatchSettings Then(sandbox::Command next, model::ProcessOrigin its_origin) const;
};

// Runs a command under the tracer until all of its descendants have exited, adding to `activity`.
// An error means that the command never ran, or that the job was cancelled.
Expected<Run> Watch(sandbox::Sandbox& guest, const WatchSettings& settings, Activity& activity);
// Lets the sample go on in a copy of its guest. `activity` becomes that of the whole run.
Expected<Run> ResumeWatch(sandbox::Sandbox& guest, const WatchSettings& settings,
                          const Checkpoint& checkpoint, Activity& activity);

}  // namespace blastcell::behaviour
