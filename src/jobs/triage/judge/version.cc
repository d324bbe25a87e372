#include "jobs/triage/judge/version.h"

#include <algorithm>

#include "base/cat.h"
#include "jobs/triage/judge/version_names.h"

namespace blastcell::triage {
namespace {

const KeptAttempt* FirstKept(const VersionEvidence& evidence, Outcome outcome) {
  const auto found = std::ranges::find(evidence.kept_attempts, outcome, &KeptAttempt::outcome);
  return found != evidence.kept_attempts.end() ? &*found : nullptr;
}

std::string WhyControlFailed(const ControlRun& control) {
  if (!control.health_failure.empty()) return "before any PoC, " + control.health_failure;
  if (control.outcome == Outcome::kMiss) return "";
  if (control.outcome == Outcome::kHit) {
    return "the oracle fires in the control run, without the PoC";
  }
  return "the control run failed without the PoC: " + control.detail;
}

std::string DoubtAboutHits(const VersionEvidence& evidence) {
  if (!evidence.reach) return "";
  if (!evidence.reach->hit_doubt.empty()) return evidence.reach->hit_doubt;
  return WasReached(evidence) ? "" : "the oracle holds, but " + evidence.reach->miss_doubt;
}

// Why its misses mean nothing as long as the PoC has hit no version.
std::string DoubtAboutPoc(const VersionEvidence& evidence) {
  const std::optional<Reach>& reach = evidence.reach;
  if (reach && !reach->unproven_doubt.empty())
    return "the PoC hit no version, and " + reach->unproven_doubt;
  const KeptAttempt* miss = FirstKept(evidence, Outcome::kMiss);
  const Series& series = DecidingSeries(evidence);
  const bool is_explained = reach && !reach->error.empty();
  if (is_explained || miss == nullptr || series.exceptions < series.attempts) return "";
  return "the PoC hit no version, and died of an exception in every attempt: " + miss->detail;
}

// Empty if the result is not inconclusive.
std::string DoubtAbout(const VersionEvidence& evidence) {
  if (std::string why = WhyInvalid(evidence); !why.empty()) return why;
  if (HasVersionMismatch(evidence) && DecidingSeries(evidence).attempts > 0) {
    return Cat(DecidingSeries(evidence).hits > 0 ? "it hit" : "no hit",
               ", but the guest reports the version \"", *evidence.reported_version, "\"");
  }
  if (const std::optional<Outcome> outcome = Unconfirmed(evidence)) {
    const Series& series = DecidingSeries(evidence);
    return Cat("it ", outcome == Outcome::kHit ? "hit" : "crashed",
               " only in rewound VMMs, and in none of ",
               series.attempts - series.rewound + evidence.confirming, " new ones");
  }
  if (DecidingSeries(evidence).hits > 0) return DoubtAboutHits(evidence);
  const auto total = [&](uint64_t Series::*count) {
    return evidence.forked.*count + evidence.restarted.*count;
  };
  const auto example = [&](Outcome outcome) {
    const KeptAttempt* first = FirstKept(evidence, outcome);
    return first != nullptr ? ": " + first->detail : "";
  };
  if (total(&Series::not_started) > 0) {
    return "the PoC could not start" + example(Outcome::kNotStarted);
  }
  if (std::string why = WhyCutShort(evidence); !why.empty()) return why;
  if (const uint64_t count = total(&Series::crashes); count > 0) {
    return Cat("no hit, but ", count, " crashed", example(Outcome::kCrash));
  }
  if (evidence.reach && total(&Series::attempts) > 0 && !evidence.reach->miss_doubt.empty()) {
    return evidence.reach->miss_doubt;
  }
  if (const uint64_t count = total(&Series::timeouts); count > 0) {
    return Cat("no hit, but ", count, " timed out", example(Outcome::kTimeout));
  }
  return "";
}

}  // namespace

bool PassedControl(const VersionEvidence& evidence) {
  return evidence.control && WhyControlFailed(*evidence.control).empty();
}

bool RestsOnRestarts(const VersionEvidence& evidence) {
  const Series& forked = evidence.forked;
  const Series& restarted = evidence.restarted;
  return restarted.attempts > 0 &&
         (forked.attempts == 0 || (forked.hits == 0 && restarted.hits > 0));
}

const Series& DecidingSeries(const VersionEvidence& evidence) {
  return RestsOnRestarts(evidence) ? evidence.restarted : evidence.forked;
}

std::optional<Outcome> Unconfirmed(const VersionEvidence& evidence) {
  const Series& series = DecidingSeries(evidence);
  if (evidence.confirmed) return std::nullopt;
  if (series.hits > 0) {
    return series.hits == series.rewound_hits ? std::optional(Outcome::kHit) : std::nullopt;
  }
  if (series.crashes > 0 && series.crashes == series.rewound_crashes) return Outcome::kCrash;
  return std::nullopt;
}

bool HasVersionMismatch(const VersionEvidence& evidence) {
  return evidence.reported_version && !IsMainBranch(evidence.version) &&
         !Mentions(*evidence.reported_version, evidence.version);
}

bool WasReached(const VersionEvidence& evidence) {
  // The traced attempt is only one, and may miss what the others show.
  const bool needs_target = evidence.target_absent == TargetAbsent::kNoHit;
  const bool crashed_service =
      evidence.has_service && std::ranges::any_of(evidence.crashes, &CrashGroup::hits);
  return (evidence.reach && evidence.reach->reached) || needs_target || crashed_service;
}

std::string WhyInvalid(const VersionEvidence& evidence) {
  if (!evidence.mistake.empty()) return evidence.mistake;
  if (evidence.target_absent == TargetAbsent::kHit) {
    return "the oracle also fires with the target absent, so the PoC may be forging it";
  }
  return evidence.control ? WhyControlFailed(*evidence.control) : "";
}

std::string WhyCutShort(const VersionEvidence& evidence) {
  return evidence.ended_on_request ? kEndedOnRequest : evidence.lab_failure;
}

VersionResult JudgeVersion(const VersionEvidence& evidence) {
  const Series& series = DecidingSeries(evidence);
  VersionResult judged{.version = evidence.version,
                       .attempts = series.attempts,
                       .hits = series.hits,
                       .closed = !WhyCutShort(evidence).empty(),
                       .doubt = DoubtAbout(evidence)};
  if (!judged.doubt.empty()) {
    judged.result = Result::kInconclusive;
  } else if (series.attempts > 0) {
    judged.result = series.hits > 0 ? Result::kReproduced : Result::kNotReproduced;
  }
  return judged;
}

VersionResult JudgePatched(const VersionEvidence& evidence) {
  VersionResult judged = JudgeVersion(evidence);
  const std::optional<Reach>& reach = evidence.reach;
  if (judged.result == Result::kNotReproduced && reach && !reach->error.empty() &&
      !reach->unproven_doubt.empty()) {
    judged.result = Result::kInconclusive;
    judged.doubt = "no hit, but the patch may have a mistake: " + reach->error;
  }
  return judged;
}

std::vector<VersionResult> JudgeVersions(const std::vector<VersionEvidence>& all) {
  std::vector<VersionResult> results;
  std::ranges::transform(all, std::back_inserter(results), JudgeVersion);
  if (std::ranges::count(results, Result::kReproduced, &VersionResult::result) > 0) return results;
  for (size_t i = 0; i < all.size(); ++i) {
    if (results[i].result != Result::kNotReproduced) continue;
    results[i].doubt = DoubtAboutPoc(all[i]);
    if (!results[i].doubt.empty()) results[i].result = Result::kInconclusive;
  }
  return results;
}

}  // namespace blastcell::triage
