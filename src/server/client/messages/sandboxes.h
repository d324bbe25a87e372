#pragma once
#include "engine/sandbox/sandbox.h"
#include "server/client/messages/common.h"

// Sandboxes, their lifetimes, forks and history. S stands for /v1/sandboxes/{id}.
namespace blastcell::api {

enum class BootMode { kSnapshot, kFork };
BOOST_DESCRIBE_ENUM(BootMode, kSnapshot, kFork)

struct Sandbox {
  std::string id;
  std::string template_;
  std::string generation;
  sandbox::State status = sandbox::State::kRunning;
  std::string owner;
  uint32_t cpu = 0;
  uint32_t memory_mb = 0;
  Metadata metadata;
  std::string network;
  std::string guest_ip;
  std::string parent_id;
  std::string from_snapshot;
  std::string created_at;
  std::string expires_at;
  std::string last_used_at;
  int64_t ttl_seconds = 0;
  BootMode boot_mode = BootMode::kSnapshot;
  int64_t boot_ms = 0;
  std::map<std::string, double> phases;
  bool used_slot = false;
  bool rewound = false;
  double last_pause_ms = 0;
  std::vector<int> pids;
  std::optional<std::string> failure;
  std::optional<std::string> fresh_boot;
  std::optional<std::string> worker;

  static void Annotate(codec::Notes<Sandbox>& notes) {
    notes.HasDefaults();
    notes(&Sandbox::id).Required();
    notes(&Sandbox::phases).About("The milliseconds that each part of its creation took.");
    notes(&Sandbox::last_pause_ms).About("For how long its latest snapshot or fork stopped it.");
    notes(&Sandbox::fresh_boot).About("Why its disk was booted, in place of a restore.");
  }
};
BOOST_DESCRIBE_STRUCT(Sandbox, (),
                      (id, template_, generation, status, owner, cpu, memory_mb, metadata, network,
                       guest_ip, parent_id, from_snapshot, created_at, expires_at, last_used_at,
                       ttl_seconds, boot_mode, boot_ms, phases, used_slot, rewound, last_pause_ms,
                       pids, failure, fresh_boot, worker))

// POST /v1/sandboxes
struct SandboxRequest {
  std::optional<std::string> template_;
  std::string from_snapshot;
  std::optional<double> ttl_seconds;
  std::optional<double> idle_ttl_seconds;
  bool persistent = false;
  Metadata metadata;
  std::optional<std::string> network;
  std::vector<std::string> allow;
  std::string net_profile;
  std::string clock = "now";
  std::string hostname;
  bool require_kvm = false;
  std::optional<double> wait_seconds;
  bool use_slot = true;
  std::string worker;
  std::optional<bool> fresh_boot;
  std::optional<int64_t> cpu;
  std::optional<int64_t> memory_mb;
  std::vector<codec::Any> volumes;

  static void Annotate(codec::Notes<SandboxRequest>& notes) {
    notes.HasDefaults();
    notes(&SandboxRequest::template_).About("By default, base.");
    LimitTtl(notes(&SandboxRequest::ttl_seconds));
    LimitIdleTtl(notes(&SandboxRequest::idle_ttl_seconds));
    notes(&SandboxRequest::persistent).About("A TTL of 30 days.");
    model::LimitMetadata(notes(&SandboxRequest::metadata));
    notes(&SandboxRequest::network).OneOf({"fake", "none"});
    notes(&SandboxRequest::allow).About("Real hosts that the guest may reach, as HOST:PORT.");
    notes(&SandboxRequest::net_profile).About("Scripted answers for the fake internet.");
    notes(&SandboxRequest::clock).About("The guest's time: now, baked, or a date.");
    notes(&SandboxRequest::hostname).Size(0, 63);
    notes(&SandboxRequest::wait_seconds)
        .Range(0, 3600)
        .About("How long to wait for free memory and disk.");
    notes(&SandboxRequest::fresh_boot)
        .About("Boot the disk in place of a restore. By default, only if needed.");
    notes(&SandboxRequest::cpu).About("It must be the template's.");
    notes(&SandboxRequest::memory_mb).About("It must be the template's.");
    notes(&SandboxRequest::volumes).Size(0, 0);
  }
};
BOOST_DESCRIBE_STRUCT(SandboxRequest, (),
                      (template_, from_snapshot, ttl_seconds, idle_ttl_seconds, persistent,
                       metadata, network, allow, net_profile, clock, hostname, require_kvm,
                       wait_seconds, use_slot, worker, fresh_boot, cpu, memory_mb, volumes))

// GET /v1/sandboxes
struct SandboxQuery {
  std::vector<std::string> meta;
  std::optional<std::string> status;

  static void Annotate(codec::Notes<SandboxQuery>& notes) {
    notes.HasDefaults();
    notes(&SandboxQuery::meta).About("KEY=VALUE or KEY.");
  }
};
BOOST_DESCRIBE_STRUCT(SandboxQuery, (), (meta, status))

// GET and PATCH S/lifecycle
struct Lifetime {
  int64_t ttl_seconds = 0;
  int64_t idle_ttl_seconds = 0;
  bool persistent = false;
  int64_t idle_seconds = 0;
  std::string expires_at;
};
BOOST_DESCRIBE_STRUCT(Lifetime, (),
                      (ttl_seconds, idle_ttl_seconds, persistent, idle_seconds, expires_at))

struct LifetimeRequest {
  std::optional<double> ttl_seconds;
  std::optional<double> idle_ttl_seconds;
  std::optional<bool> persistent;

  static void Annotate(codec::Notes<LifetimeRequest>& notes) {
    LimitTtl(notes(&LifetimeRequest::ttl_seconds));
    LimitIdleTtl(notes(&LifetimeRequest::idle_ttl_seconds));
  }
};
BOOST_DESCRIBE_STRUCT(LifetimeRequest, (), (ttl_seconds, idle_ttl_seconds, persistent))

// POST S/fork and S/fork-tree
struct ForkRequest {
  std::optional<int> count;
  Metadata metadata;
  std::optional<double> ttl_seconds;
  std::optional<double> idle_ttl_seconds;
  std::optional<std::string> mode;

  static void Annotate(codec::Notes<ForkRequest>& notes) {
    notes.HasDefaults();
    notes(&ForkRequest::count).Range(1, 256).About("By default, 1 for a fork and 2 for a tree.");
    model::LimitMetadata(notes(&ForkRequest::metadata));
    LimitTtl(notes(&ForkRequest::ttl_seconds));
    LimitIdleTtl(notes(&ForkRequest::idle_ttl_seconds));
    notes(&ForkRequest::mode).OneOf({"cold", "warm"}).About("Ignored.");
  }
};
BOOST_DESCRIBE_STRUCT(ForkRequest, (), (count, metadata, ttl_seconds, idle_ttl_seconds, mode))

struct ForkOrigin {
  std::string parent_id;
  std::string snapshot_id;
  std::string at;

  static void Annotate(codec::Notes<ForkOrigin>& notes) {
    notes(&ForkOrigin::snapshot_id).About("Empty: a fork stores no snapshot.");
  }
};
BOOST_DESCRIBE_STRUCT(ForkOrigin, (), (parent_id, snapshot_id, at))

struct Forks : ForkOrigin {
  std::vector<std::string> children;
  Sandbox sandbox;
  std::vector<Sandbox> sandboxes;

  static void Annotate(codec::Notes<Forks>& notes) {
    notes(&Forks::sandbox).About("The first child.");
  }
};
BOOST_DESCRIBE_STRUCT(Forks, (ForkOrigin), (children, sandbox, sandboxes))

struct ForkTree : ForkOrigin {
  std::string tree_id;
  std::vector<Sandbox> children;
};
BOOST_DESCRIBE_STRUCT(ForkTree, (ForkOrigin), (tree_id, children))

// POST S/promote
struct PromotionRequest {
  bool cleanup_siblings = false;
  std::optional<std::string> tree_id;

  static void Annotate(codec::Notes<PromotionRequest>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(PromotionRequest, (), (cleanup_siblings, tree_id))

struct Promotion {
  std::string winner;
  std::string tree_id;
  std::vector<std::string> deleted;
  std::vector<std::string> failures;
};
BOOST_DESCRIBE_STRUCT(Promotion, (), (winner, tree_id, deleted, failures))

// GET S/events
struct HistoryQuery {
  int64_t tail = 50;
  bool follow = false;

  static void Annotate(codec::Notes<HistoryQuery>& notes) {
    notes.HasDefaults();
    notes(&HistoryQuery::tail).AtLeast(0);
  }
};
BOOST_DESCRIBE_STRUCT(HistoryQuery, (), (tail, follow))

struct HistoryDetail {
  std::string detail;
};
BOOST_DESCRIBE_STRUCT(HistoryDetail, (), (detail))

struct HistoryEntry {
  std::string time;
  std::string sandbox_id;
  sandbox::LifecycleChange type = sandbox::LifecycleChange::kCreated;
  HistoryDetail payload;
};
BOOST_DESCRIBE_STRUCT(HistoryEntry, (), (time, sandbox_id, type, payload))

struct History {
  std::vector<HistoryEntry> events;
};
BOOST_DESCRIBE_STRUCT(History, (), (events))

inline constexpr Event<HistoryEntry> kHistoryEvent{"event"};

// GET S/logs
struct LogQuery {
  bool follow = false;

  static void Annotate(codec::Notes<LogQuery>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(LogQuery, (), (follow))

inline constexpr Event<Line> kLogEvent{"line"};

}  // namespace blastcell::api
