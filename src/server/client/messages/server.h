#pragma once
#include "server/client/messages/common.h"

// The server itself. A cluster's workers are in server/cluster/worker_records.h.
namespace blastcell::api {

// GET /v1/server
struct ServerInfo {
  std::string version;
  int64_t pid = 0;
  bool private_ = false;
  std::string url;
  std::string build;
  std::string settings;
};
BOOST_DESCRIBE_STRUCT(ServerInfo, (), (version, pid, private_, url, build, settings))

// GET /v1/load
struct ServerLoad {
  uint64_t queued = 0;
  uint64_t running = 0;
  uint64_t memory_bytes = 0;
  uint64_t free_memory_bytes = 0;
  uint64_t disk_bytes = 0;
  uint64_t free_disk_bytes = 0;
};
BOOST_DESCRIBE_STRUCT(ServerLoad, (),
                      (queued, running, memory_bytes, free_memory_bytes, disk_bytes,
                       free_disk_bytes))

// GET /v1/platform
struct Platform {
  std::string backend;
  std::string version;
  bool hardware_isolation = false;
  std::string isolation;
  std::vector<std::string> reasons;

  static void Annotate(codec::Notes<Platform>& notes) {
    notes(&Platform::isolation).About("One sentence on what stands between guest and host.");
    notes(&Platform::reasons).About("Why each better back end was passed over.");
  }
};
BOOST_DESCRIBE_STRUCT(Platform, (), (backend, version, hardware_isolation, isolation, reasons))

// POST /v1/server/stop
struct StopRequest {
  bool only_if_unused = false;

  static void Annotate(codec::Notes<StopRequest>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(StopRequest, (), (only_if_unused))

// POST /v1/gc
struct Freed {
  uint64_t snapshots = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::vector<std::string> notes;

  static void Annotate(codec::Notes<Freed>& notes) {
    notes(&Freed::notes).About("What could not be freed, and why.");
  }
};
BOOST_DESCRIBE_STRUCT(Freed, (), (snapshots, files, bytes, notes))

enum class HealthStatus { kOk, kUnhealthy };
BOOST_DESCRIBE_ENUM(HealthStatus, kOk, kUnhealthy)

enum class StoreHealth { kOk, kFailing };
BOOST_DESCRIBE_ENUM(StoreHealth, kOk, kFailing)

enum class DiskHealth { kOk, kFull };
BOOST_DESCRIBE_ENUM(DiskHealth, kOk, kFull)

struct HealthChecks {
  StoreHealth store = StoreHealth::kOk;
  DiskHealth disk = DiskHealth::kOk;
};
BOOST_DESCRIBE_STRUCT(HealthChecks, (), (store, disk))

// GET /healthz. An unhealthy server's answer is a Refusal too.
struct Health {
  HealthStatus status = HealthStatus::kOk;
  HealthChecks checks;
  std::optional<std::string> error;
  std::optional<std::string> code;
};
BOOST_DESCRIBE_STRUCT(Health, (), (status, checks, error, code))

// GET /version
struct Release {
  std::string service = "blastcell";
  std::string semver;
  std::string os = "linux";
  std::string arch = "amd64";
};
BOOST_DESCRIBE_STRUCT(Release, (), (service, semver, os, arch))

}  // namespace blastcell::api
