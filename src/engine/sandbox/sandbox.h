#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "engine/network/internet.h"
#include "engine/sandbox/snapshot.h"
#include "engine/sandbox/stream.h"
#include "engine/sandbox/vmm_pool.h"
#include "model/environment.h"

namespace blastcell::sandbox {

enum class State { kRunning, kPaused, kHibernated, kFailed, kDeleted };
BOOST_DESCRIBE_ENUM(State, kRunning, kPaused, kHibernated, kFailed, kDeleted)
std::string_view NameOf(State state);

inline constexpr Millis kMaxTtl = std::chrono::days(30);
inline constexpr size_t kMaxAncestors = 64;
// `nearest` and then `earlier`, cut at that limit.
std::vector<std::string> Ancestry(std::vector<std::string> nearest,
                                  const std::vector<std::string>& earlier);

// Whether to boot a snapshot's disk in place of restoring it. What was only in memory is then gone.
enum class FreshBoot { kNever, kIfNeeded, kAlways };

class Sandbox;
// The lab's own work in a guest, which has the emulator translate the code that a sandbox will run.
using WarmUp = std::function<Status(Sandbox&)>;

struct Options {
  Millis ttl = 300s;      // Hard: then it is deleted, whatever it is doing.
  Millis idle_ttl = 0ms;  // Deleted after so long with no call and no open stream. 0: never.
  Metadata metadata;
  network::Settings network;
  std::optional<int64_t> clock;  // What the guest's wall clock is set to. Default: now.
  std::string hostname;          // Default: unchanged.
  // How long to queue for free memory and disk before kBusy, and who is told of the wait.
  Millis patience = 20s;
  Progress progress = NoProgress;
  bool use_slot = true;  // False makes a benchmark pay for starting the VMM.
  std::string owner;     // As in Info. Empty for a job's guest, which gets the job's.
  FreshBoot fresh_boot = FreshBoot::kNever;
  std::shared_ptr<VmmPool> vmms;  // Null for a VMM that serves no other sandbox.
  WarmUp warm_up;                 // With it, a template gets warm slots for its later sandboxes.
};

struct Info {
  std::string id;
  State state = State::kRunning;
  std::string failure;   // For kFailed.
  std::string parent;    // The sandbox that it was forked from, if any.
  std::string snapshot;  // The snapshot that it was restored from, if any.
  // The sandboxes and snapshots that it descends from, deleted ones too. The nearest is first.
  std::vector<std::string> ancestors;
  Lineage lineage;
  Metadata metadata;
  std::string network_mode;
  int64_t created_at = 0;
  int64_t expires_at = 0;  // These two are on the steady clock (base/steady_clock.h).
  int64_t last_used_at = 0;
  Millis ttl{};
  Millis idle_ttl{};
  bool used_slot = false;
  bool rewound = false;  // Whether its VMM had run before, for its pool or for a warm-up.
  std::vector<std::pair<std::string, double>> phases;  // Of its creation, in milliseconds.
  double last_pause_ms = 0;  // For how long its latest snapshot or fork stopped it.
  std::vector<pid_t> pids;   // Every host process that it has.
  std::string worker;        // In a cluster.
  // The name of the key that made it, or its job. Empty if the lab made it for work of its own.
  std::string owner;
  std::string job;  // That it was made for.
};

enum class LifecycleChange {
  kCreated,
  kPaused,
  kResumed,
  kSnapshot,
  kForked,
  kHibernated,
  kWoke,
  kFailed,
  kDeleted
};
BOOST_DESCRIBE_ENUM(LifecycleChange, kCreated, kPaused, kResumed, kSnapshot, kForked, kHibernated,
                    kWoke, kFailed, kDeleted)

struct LifecycleEvent {
  int64_t time = 0;
  LifecycleChange type = LifecycleChange::kCreated;
  std::string detail;
};

// One microVM with its jail, disk and network. Thread-safe. Calls into a hibernated guest wake it,
// and calls into a paused one give kConflict. Lab creates and deletes sandboxes.
class Sandbox {
 public:
  virtual ~Sandbox() = default;
  [[nodiscard]] virtual const std::string& id() const = 0;
  [[nodiscard]] virtual Info Describe() const = 0;
  // The `environment` of a report: generation, kernel, VMM, isolation, clock, network settings.
  [[nodiscard]] virtual model::Environment Environment() const = 0;
  [[nodiscard]] virtual std::vector<LifecycleEvent> History() const = 0;  // The last 1,000.
  // The serial console from byte `from` on, and moves `from` past it. The last 256 KiB are kept.
  [[nodiscard]] virtual std::string Console(uint64_t& from) const = 0;

  // Opens a stream to the agent. engine/sandbox/guest.h has the calls that are built on this.
  virtual Expected<Stream> Open(uint8_t request, std::string_view message) = 0;

  virtual Status Pause() = 0;
  virtual Status Resume() = 0;
  virtual Status Hibernate() = 0;  // Durable when it returns. Open streams end.
  virtual Status Wake() = 0;
  // A new TTL counts from now.
  virtual Status SetLifetime(std::optional<Millis> ttl, std::optional<Millis> idle_ttl) = 0;

  // Memory, processes and disk together, while the guest runs on. The snapshot is gone with its
  // last pointer unless it is given to Snapshots::Keep; until then its info may be changed.
  virtual Expected<std::shared_ptr<Snapshot>> Capture() = 0;

  // Evidence from outside the guest. The disk and the network outlast a guest that dies.
  // The disk as it is now: the layers that it started with, and what it wrote on top of them.
  virtual Expected<image::Image> FreezeDisk() = 0;
  // It fails if it writes more than this before it next hibernates.
  virtual Status LimitDiskWrites(uint64_t bytes) = 0;
  virtual Status DumpMemory(int file) = 0;  // RAM, in a sparse file at its physical addresses.
  // The counters of protocol/coverage.h since it began, if its pool has them.
  virtual Expected<std::string> Coverage() = 0;
  [[nodiscard]] virtual std::shared_ptr<network::Link> Network() const = 0;  // Null in hibernation.
};

using SandboxPtr = std::shared_ptr<Sandbox>;

}  // namespace blastcell::sandbox
