#pragma once
#include "base/expected.h"
#include "jobs/triage/judge/attempt_evidence.h"
#include "jobs/triage/judge/crash.h"
#include "jobs/triage/judge/outcome.h"

// From the evidence of one attempt to its outcome.
namespace blastcell::triage {

// Linux patches its own code behind a passing breakpoint. Where one emulated CPU translates that
// code while another patches it, QEMU can keep the breakpoint, and the kernel dies of it. That is a
// failure of the lab.
Status CheckEmulator(std::string_view console, bool emulated_smp);

// From the most telling kind to the least: kernel, sanitizer or panic, signal, and a service's
// plain end.
std::vector<Crash> FindCrashes(const AttemptEvidence& evidence);

enum class OracleState {
  kHolds,
  kFails,
  kNoAnswer,  // The oracle's command could not run, or did not end.
  // All holds so far, and the lab has to look at this next.
  kNeedsCallback,
  kNeedsLookup,
  kNeedsFile,
  kNeedsCommand,
};
OracleState CheckOracle(const Oracle& oracle, const AttemptEvidence& evidence);

struct Judgement {
  Outcome outcome = Outcome::kMiss;
  std::string detail;          // For a miss, the exception that the PoC died of, if any.
  std::optional<Crash> crash;  // The one that the oracle wants, or else the first.
  std::string matched;         // For a hit, what made the oracle hold.
};

// An error means that there is no outcome. kBadInput: the oracle's command is broken. kBusy: the
// host was too slow for a miss, a timeout or a hang to be believed. kLab: the lab failed otherwise.
Expected<Judgement> JudgeAttempt(const Oracle& oracle, const AttemptEvidence& evidence);

}  // namespace blastcell::triage
