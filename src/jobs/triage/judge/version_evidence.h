#pragma once
#include "jobs/triage/judge/outcome.h"
#include "model/traffic.h"

// What the lab has learnt of one version. It is also the checkpoint of a sweep.
namespace blastcell::triage {

inline constexpr size_t kMaxCrashKinds = 50;  // For one version; the rest make one group.

enum class SeriesKind {
  kForked,      // Straight from the version's snapshot.
  kRestarted,   // With the service restarted first.
  kControl,     // Without the PoC.
  kAbsent,      // Without the target.
  kConfirming,  // In a new VMM, for what only rewound ones have shown.
};
BOOST_DESCRIBE_ENUM(SeriesKind, kForked, kRestarted, kControl, kAbsent, kConfirming)

// Whether the attempts of a series go into the hit rate.
inline bool IsCounted(SeriesKind series) {
  return series == SeriesKind::kForked || series == SeriesKind::kRestarted;
}

struct EvidenceFile {
  std::string name;  // Ours, such as "loopback.pcap".
  std::string path;  // In the job's output. Only a report has it.
  std::string sha256;
  uint64_t size = 0;

  static void Annotate(codec::Notes<EvidenceFile>& notes) { notes(&EvidenceFile::sha256).Sha256(); }
};
BOOST_DESCRIBE_STRUCT(EvidenceFile, (), (name, path, sha256, size))

struct KeptAttempt {
  SeriesKind series = SeriesKind::kForked;
  uint64_t attempt = 0;
  Outcome outcome = Outcome::kMiss;
  std::string detail;
  codec::Nullable<int> exit_code;
  uint64_t duration_ms = 0;
  codec::Nullable<std::string> signature;
  std::vector<EvidenceFile> files;
  std::vector<std::string> missing;
  std::optional<std::string> matched;

  static void Annotate(codec::Notes<KeptAttempt>& notes) {
    notes.Name("TriageAttempt");
    notes.About("An attempt whose evidence was kept.");
    notes(&KeptAttempt::attempt).About("Its number within its series.");
    notes(&KeptAttempt::signature).About("Of its crash.");
    notes(&KeptAttempt::matched).About("For a hit, what made the oracle hold.");
    notes(&KeptAttempt::missing).About("What could not be kept, and why.");
  }
};
BOOST_DESCRIBE_STRUCT(KeptAttempt, (),
                      (series, attempt, outcome, detail, exit_code, duration_ms, signature, files,
                       missing, matched))

// Attempts that were made in the same way.
struct Series {
  uint64_t attempts = 0;
  uint64_t hits = 0;
  uint64_t crashes = 0;  // Without a hit, as are the next three.
  uint64_t timeouts = 0;
  uint64_t not_started = 0;
  uint64_t failed_exits = 0;  // Plain misses in which the PoC ended with an error.
  uint64_t exceptions = 0;    // Those of them in which it died of an exception.
  uint64_t lab_errors = 0;    // Not among `attempts`.
  uint64_t begun = 0;         // The number of the latest attempt.
  uint64_t rewound = 0;       // Attempts in a VMM that had served another.
  uint64_t rewound_hits = 0;
  uint64_t rewound_crashes = 0;

  void Count(const KeptAttempt& attempt, bool was_rewound);

  static void Annotate(codec::Notes<Series>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Series, (),
                      (attempts, hits, crashes, timeouts, not_started, failed_exits, exceptions,
                       lab_errors, begun, rewound, rewound_hits, rewound_crashes))

struct CrashGroup {
  std::string signature;
  std::vector<std::string> frames;
  uint64_t count = 0;
  uint64_t hits = 0;

  static void Annotate(codec::Notes<CrashGroup>& notes) {
    notes(&CrashGroup::hits).About("How many of these attempts also met the oracle.");
  }
};
BOOST_DESCRIBE_STRUCT(CrashGroup, (), (signature, frames, count, hits))

// The run without the PoC, which comes before any attempt.
struct ControlRun {
  std::string health_failure;  // If it has one, the oracle was not asked.
  Outcome outcome = Outcome::kMiss;
  std::string detail;

  static void Annotate(codec::Notes<ControlRun>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(ControlRun, (), (health_failure, outcome, detail))

// What one traced attempt has shown. Each doubt is empty if there is none.
struct Reach {
  std::optional<std::string> reached;  // How the PoC got to the target.
  std::string error;                   // What the PoC died of.
  std::string hit_doubt;               // Why a hit is not the target's doing.
  std::string miss_doubt;              // Why a miss is not the target's answer.
  std::string unproven_doubt;          // The same, unless the PoC has hit another version.

  static void Annotate(codec::Notes<Reach>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Reach, (), (reached, error, hit_doubt, miss_doubt, unproven_doubt))

// What the PoC did with the target taken away.
enum class TargetAbsent { kNotTried, kHit, kNoHit };
BOOST_DESCRIBE_ENUM(TargetAbsent, kNotTried, kHit, kNoHit)

struct VersionEvidence {
  std::string version;
  std::string generation;                       // Empty if the version could not be baked.
  std::optional<std::string> reported_version;  // By the guest, if the file says how to ask.
  uint32_t cpus = 0;
  bool has_service = false;
  bool has_health = false;   // A health check.
  bool never_ready = false;  // Its `mistake` is that its service did not come up.
  model::Environment environment;
  std::optional<model::Traffic> network;  // Of the first hit, or else of the first attempt.
  std::optional<ControlRun> control;
  std::optional<Reach> reach;
  Series forked;
  Series restarted;
  TargetAbsent target_absent = TargetAbsent::kNotTried;
  uint64_t confirming = 0;  // Attempts of that series, and whether the last one confirmed.
  bool confirmed = false;
  // Why the testing stopped early.
  std::string mistake;  // Something that the triage file asks for cannot be done.
  std::string lab_failure;
  bool ended_on_request = false;

  std::vector<std::string> problems;  // Those that leave the result as it is.
  std::vector<CrashGroup> crashes;
  std::vector<KeptAttempt> kept_attempts;
  std::string kept_snapshot;
  int64_t kept_until = 0;

  // Adds one attempt to the group of its crash. Returns whether it is the first there.
  bool CountCrash(const std::string& signature, const std::vector<std::string>& frames, bool hit);

  static void Annotate(codec::Notes<VersionEvidence>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(VersionEvidence, (),
                      (version, generation, reported_version, cpus, has_service, has_health,
                       never_ready, environment, network, control, reach, forked, restarted,
                       target_absent, confirming, confirmed, mistake, lab_failure, ended_on_request,
                       problems, crashes, kept_attempts, kept_snapshot, kept_until))

}  // namespace blastcell::triage

extern template const blastcell::codec::Type&
blastcell::codec::TypeOf<blastcell::triage::VersionEvidence>();
