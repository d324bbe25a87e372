#pragma once
#include "server/cluster/leases.h"

// The records of which workers there are, and of where each sandbox is.
namespace blastcell::cluster {

enum class WorkerState { kStarting, kReady, kDraining, kLost };
BOOST_DESCRIBE_ENUM(WorkerState, kStarting, kReady, kDraining, kLost)

// What `GET /v1/workers` shows of a worker.
struct WorkerStatus {
  std::string id;  // Its name.
  std::string host;
  WorkerState state = WorkerState::kStarting;
  std::string version;
  uint64_t slots = 0;
  uint64_t cpus = 0;
  std::vector<std::string> jobs;
  int64_t sandboxes = 0;
  uint64_t free_memory_bytes = 0;
  uint64_t cache_bytes = 0;
  uint64_t fetched_bytes = 0;
  std::string started_at;
  // These three are absent while it starts.
  std::optional<std::string> backend;
  std::optional<bool> hardware_isolation;
  std::optional<bool> has_room;
  std::optional<std::string> seen_at;  // Not stored: Fleet::Workers adds it.

  static void Annotate(codec::Notes<WorkerStatus>& notes) {
    notes.Name("Worker");
    notes.HasDefaults();
    notes(&WorkerStatus::id).Required();
    notes(&WorkerStatus::state).Required();
  }
};
BOOST_DESCRIBE_STRUCT(WorkerStatus, (),
                      (id, host, state, version, slots, cpus, jobs, sandboxes, free_memory_bytes,
                       cache_bytes, fetched_bytes, started_at, backend, hardware_isolation,
                       has_room, seen_at))

// A worker's lease, by its name.
struct WorkerRecord : WorkerStatus, LeaseRecord {
  static constexpr char kKind[] = "worker";

  std::string run;                 // As in server/cluster/rpc.h.
  std::string folder;              // A hash that stands for its state folder on this boot.
  std::vector<std::string> warm;   // The layers and templates that were last used there.
  std::optional<std::string> lab;  // Its jobs::LabStamp, once it has started.

  static void Annotate(codec::Notes<WorkerRecord>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(WorkerRecord, (WorkerStatus, LeaseRecord), (run, folder, warm, lab))

// Where a sandbox is, by its id.
struct Placement {
  static constexpr char kKind[] = "placement";

  std::string worker;  // Empty, and without a `run`, while it moves.
  std::optional<std::string> run;

  bool operator==(const Placement&) const = default;
};
BOOST_DESCRIBE_STRUCT(Placement, (), (worker, run))

}  // namespace blastcell::cluster
