#include "jobs/triage/binary_checkpoint.h"

#include "base/wire.h"
#include "codec/codec.h"

namespace blastcell::triage {
namespace {

struct BinaryFile : EvidenceFile {
  void Fields(auto& field) { field(name, sha256, size); }
};

struct BinaryAttempt {
  KeptAttempt kept;
  std::string series;
  int exit_code = 0;  // Negative for none.
  std::string signature;
  std::vector<BinaryFile> files;
  void Fields(auto& field) {
    field(series, kept.attempt, kept.outcome, kept.detail, exit_code, kept.duration_ms, signature,
          files, kept.missing);
  }
};

struct BinarySeries : Series {
  void Fields(auto& field) {
    field(attempts, hits, crashes, timeouts, not_started, failed_exits, exceptions, lab_errors,
          begun);
  }
};

struct BinaryCrashGroup : CrashGroup {
  void Fields(auto& field) { field(signature, frames, count, hits); }
};

struct BinaryVersion {
  VersionEvidence evidence;  // The members that are stored as they are.
  std::string reported_version;
  bool version_read = false;
  std::string environment;  // JSON text, as is the next.
  std::string network;
  bool passed_control = false;
  BinarySeries forked;
  BinarySeries restarted;
  std::string target_absent;
  std::vector<BinaryCrashGroup> crashes;
  std::vector<BinaryAttempt> attempts;
  void Fields(auto& field) {
    field(evidence.version, evidence.generation, reported_version, version_read, evidence.cpus,
          evidence.has_service, environment, network, passed_control, forked, restarted,
          target_absent, evidence.mistake, evidence.lab_failure, evidence.problems, crashes,
          attempts, evidence.kept_snapshot, evidence.kept_until);
  }
};

}  // namespace

Expected<VersionEvidence> DecodeBinaryCheckpoint(std::string_view bytes) {
  constexpr codec::Unknown kSkip = codec::Unknown::kSkip;
  BinaryVersion stored = TRY(wire::Decode<BinaryVersion>(bytes));
  VersionEvidence evidence = std::move(stored.evidence);
  if (stored.version_read) evidence.reported_version = stored.reported_version;
  if (!stored.environment.empty()) {
    evidence.environment =
        TRY(codec::Decode<model::Environment>(stored.environment, "environment", kSkip));
  }
  if (!stored.network.empty()) {
    evidence.network = TRY(codec::Decode<model::Traffic>(stored.network, "network", kSkip));
  }
  if (stored.passed_control) evidence.control = ControlRun();
  evidence.forked = stored.forked;
  evidence.restarted = stored.restarted;
  evidence.target_absent =
      codec::FromWord<TargetAbsent>(stored.target_absent).value_or(TargetAbsent::kNotTried);
  evidence.crashes.assign(stored.crashes.begin(), stored.crashes.end());
  for (BinaryAttempt& attempt : stored.attempts) {
    KeptAttempt& kept = evidence.kept_attempts.emplace_back(std::move(attempt.kept));
    const std::optional<SeriesKind> series = codec::FromWord<SeriesKind>(attempt.series);
    if (!series || kept.outcome < Outcome::kMiss || kept.outcome > Outcome::kNotStarted) {
      return Fail(Fault::kLab, "a checkpoint is malformed");
    }
    kept.series = *series;
    if (attempt.exit_code >= 0) kept.exit_code = attempt.exit_code;
    if (!attempt.signature.empty()) kept.signature = attempt.signature;
    kept.files.assign(attempt.files.begin(), attempt.files.end());
  }
  return evidence;
}

}  // namespace blastcell::triage
