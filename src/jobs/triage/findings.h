#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "jobs/triage/versions.h"

// What is known of one version. It is also the checkpoint of a sweep, in the encoding of
// base/wire.h.
namespace blastcell::triage {

inline constexpr char kEndedOnRequest[] = "the job was ended on request";

// How an attempt went. A failure of the lab is none of these.
enum class Outcome { kMiss, kHit, kCrash, kTimeout, kNotStarted };
std::string_view NameOf(Outcome outcome);

struct Artifact {
  std::string name;  // Ours, such as "loopback.pcap".
  std::string sha256;
  uint64_t size = 0;
  void Fields(auto& field) { field(name, sha256, size); }
};

// An attempt whose evidence was kept.
struct Exhibit {
  std::string series;  // "forked", "restarted", "control" or "absent".
  uint64_t number = 0;
  Outcome outcome = Outcome::kMiss;
  std::string detail;
  int exit_code = 0;
  uint64_t duration_ms = 0;
  std::string signature;
  std::vector<Artifact> artifacts;
  std::vector<std::string> missing;  // What could not be kept, and why.
  void Fields(auto& field) {
    field(series, number, outcome, detail, exit_code, duration_ms, signature, artifacts, missing);
  }
};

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
  void Fields(auto& field) {
    field(attempts, hits, crashes, timeouts, not_started, failed_exits, exceptions, lab_errors,
          begun);
  }
};

struct CrashGroup {
  std::string signature;
  std::vector<std::string> frames;
  uint64_t count = 0;
  uint64_t hits = 0;  // How many of those attempts also met the oracle.
  void Fields(auto& field) { field(signature, frames, count, hits); }
};

struct Findings {
  std::string version;
  std::string generation;
  std::string reported_version;
  bool version_read = false;
  uint32_t cpus = 0;
  bool has_service = false;
  std::string environment;  // JSON text, as is the next.
  std::string network;      // Of the first hit, or else of the first attempt.
  bool controlled = false;  // The health check and the control run have passed.
  Series forked;
  Series restarted;
  std::string absent;  // With the target absent: "hit", "no_hit", or empty if not tried.
  // Why nothing can be concluded, whatever the counts say.
  std::string invalid;
  // Why the lab or the user cut the attempts short.
  std::string cut_short;
  std::vector<std::string> problems;
  std::vector<CrashGroup> crashes;
  std::vector<Exhibit> exhibits;
  std::string kept_snapshot;
  int64_t kept_until = 0;
  void Fields(auto& field) {
    field(version, generation, reported_version, version_read, cpus, has_service, environment,
          network, controlled, forked, restarted, absent, invalid, cut_short, problems, crashes,
          exhibits, kept_snapshot, kept_until);
  }

  // The series that the result rests on: the forked one, unless only the other has hits or ran.
  [[nodiscard]] bool RestsOnRestarts() const;
  [[nodiscard]] const Series& Deciding() const { return RestsOnRestarts() ? restarted : forked; }
  [[nodiscard]] bool Mismatch() const;
  // Why the result is inconclusive; empty if it is not.
  [[nodiscard]] std::string Doubt() const;
  [[nodiscard]] Probe AsProbe() const;
};

// A fixed version often makes a PoC throw, but so does a broken PoC. Unless some version has hit,
// those in which it threw every time become inconclusive.
void DoubtUnprovenPoc(std::vector<Findings>& all);

}  // namespace blastcell::triage
