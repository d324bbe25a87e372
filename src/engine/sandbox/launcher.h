#pragma once
#include "engine/sandbox/admission.h"
#include "engine/sandbox/backends.h"
#include "engine/sandbox/slots.h"
#include "engine/sandbox/warm_slots.h"

namespace blastcell::sandbox {

// A guest that runs, and whose agent has answered.
struct Launched {
  InstancePtr instance;
  Admission::Ticket ticket;
  bool used_slot = false;
  bool rewound = false;
  std::vector<std::pair<std::string, double>> phases;
  std::string fresh_boot;  // Why a snapshot's disk was booted, if it was.
};

// Turns snapshots and kernels into running guests. Thread-safe.
class Launcher {
 public:
  Launcher(const LabSettings& settings, Snapshots& snapshots, network::Internet& internet,
           WarmSlots::Starter start_warming);

  // The guest's clock is ours plus `options.network.clock_offset_ms`.
  Expected<Launched> Restore(const Snapshot& snapshot, const Options& options);
  Expected<Launched> Boot(const Lineage& lineage, const image::Image& disk, const Options& options);
  // Puts the VMM of an instance that was restored from `origin` in the pool, if it can be rewound.
  bool Rewind(const Instance& instance, const Snapshot& origin, VmmPool& pool);
  bool CanRewind(const SnapshotInfo& snapshot);

  Status Fits(const SnapshotInfo& snapshot);
  void Probe(const Snapshot& snapshot);  // As Lab::Probe.
  Backends& backends() { return backends_; }
  Admission& admission() { return admission_; }
  Slots& slots() { return slots_; }
  WarmSlots& warm_slots() { return warm_slots_; }

 private:
  Expected<Launched> RestoreMemory(const Snapshot& snapshot, const Options& options);
  [[nodiscard]] Path ProbeKernel(const SnapshotInfo& snapshot) const;
  Expected<InstancePtr> AssembleEmpty(const Shape& shape, bool with_coverage = false);
  InstancePtr TakeRewound(const Snapshot& snapshot, const Options& options);

  const bool may_rewind_;
  Snapshots& snapshots_;
  network::Internet& internet_;
  Backends backends_;
  Admission admission_;
  Slots slots_;
  WarmSlots warm_slots_;
};

// Resumes the conversation with a running guest's agent, if it has one, and sets its clock.
Status GreetAgent(Instance& instance, protocol::Hello hello, int64_t clock_offset_ms,
                  Millis patience);

// Why an instance's guest is gone. `fallback` is used if neither the host nor the console has a
// cause.
std::string CauseOfDeath(Instance& instance, const std::string& fallback);

// A VMM's device state as a layer, and back.
Expected<image::LayerPtr> StoreDevices(std::string state, const Path& folder);
Expected<std::string> LoadDevices(const Snapshot& snapshot);

}  // namespace blastcell::sandbox
