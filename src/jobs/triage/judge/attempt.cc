#include "jobs/triage/judge/attempt.h"

#include <algorithm>

#include "base/text.h"
#include "model/lag.h"

namespace blastcell::triage {
namespace {

// A shell's statuses for a command that is not executable, or is missing.
bool CouldNotRun(const CommandEnd& end) { return end.status == 126 || end.status == 127; }

Crash CoreCrash(const AttemptEvidence& evidence, const std::string& pid, std::string_view said) {
  const size_t blank = std::min(said.find("\n\n"), said.size());
  std::vector<std::string> info = Split(said.substr(0, blank), '\n');
  info.resize(std::max<size_t>(info.size(), 2));
  const std::string_view program = std::string_view(info[1]).substr(info[1].rfind('/') + 1);
  Crash crash =
      SignalCrash(static_cast<int>(ParseInteger(info[0]).value_or(0)), program, said.substr(blank));
  // The agent's commands, and so the PoC, run below user.slice.
  crash.in_target =
      evidence.has_peer || !evidence.has_service || said.find("::/user.slice") > blank;
  crash.core_pid = pid;
  return crash;
}

bool IsWanted(const Oracle& oracle, const Crash& crash) {
  if (!oracle.crash || !crash.in_target) return false;
  const std::string* part = std::get_if<std::string>(&*oracle.crash);
  return part == nullptr || Lower(crash.Signature()).find(Lower(*part)) != std::string::npos;
}

std::optional<Crash> ChooseCrash(const Oracle& oracle, const std::vector<Crash>& crashes) {
  for (const Crash& crash : crashes) {
    if (IsWanted(oracle, crash)) return crash;
  }
  return crashes.empty() ? std::nullopt : std::optional(crashes.front());
}

bool Hangs(const AttemptEvidence& evidence) {
  if (evidence.has_service) return !evidence.health_failure.empty();
  return evidence.poc && evidence.poc->timed_out;
}

OracleState CheckOracleWith(const Oracle& oracle, const AttemptEvidence& evidence,
                            const std::optional<Crash>& crash) {
  using enum OracleState;
  if (oracle.output && !(evidence.poc && evidence.poc->printed_oracle_output)) return kFails;
  if (oracle.crash && !(crash && IsWanted(oracle, *crash))) return kFails;
  if (oracle.hang.value_or(false) && (crash || !Hangs(evidence))) return kFails;
  if (oracle.callback) {
    if (!evidence.callback_reached) return kNeedsCallback;
    if (!*evidence.callback_reached) return kFails;
  }
  if (evidence.kernel_died) return oracle.file || oracle.command ? kFails : kHolds;
  if (oracle.file) {
    if (!evidence.file_exists) return kNeedsFile;
    if (!*evidence.file_exists) return kFails;
  }
  if (!oracle.command) return kHolds;
  if (!evidence.oracle_command) return kNeedsCommand;
  const CommandEnd& answer = *evidence.oracle_command;
  if (!evidence.target_absent && (CouldNotRun(answer) || answer.timed_out)) return kNoAnswer;
  return answer.status == 0 ? kHolds : kFails;
}

// When the oracle does not hold, and nothing in the guest has crashed.
Judgement JudgeQuietAttempt(const AttemptEvidence& evidence) {
  if (!evidence.health_failure.empty()) return {Outcome::kTimeout, evidence.health_failure};
  if (!evidence.poc) return {Outcome::kMiss};
  const PocRun& poc = *evidence.poc;
  if (poc.timed_out) {
    return {Outcome::kTimeout,
            Cat("the PoC was still running after ", evidence.timeout_seconds, " s")};
  }
  if (std::string line = FindStartFailure(poc.errors); !line.empty()) {
    return {Outcome::kNotStarted, std::move(line)};
  }
  if (CouldNotRun(poc)) {
    return {Outcome::kNotStarted, Cat("status ", poc.status, ": ", poc.last_words)};
  }
  if (poc.signal) {
    const Crash crash = SignalCrash(*poc.signal, "the PoC", "");
    return {Outcome::kCrash, crash.Signature(), crash};
  }
  return {Outcome::kMiss, poc.status != 0 ? FindUncaughtException(poc.errors) : ""};
}

Expected<Judgement> Classify(const Oracle& oracle, const AttemptEvidence& evidence) {
  const std::optional<Crash> crash = ChooseCrash(oracle, FindCrashes(evidence));
  const OracleState state = CheckOracleWith(oracle, evidence, crash);
  if (state == OracleState::kNoAnswer) {
    return Fail(Fault::kBadInput, "gave no answer (status ", evidence.oracle_command->status,
                "): ", evidence.oracle_command->last_words);
  }
  const bool hit = state == OracleState::kHolds;
  if (!hit && state != OracleState::kFails) {
    return Fail(Fault::kLab, "a part of the oracle was never looked at");
  }
  if (crash) return Judgement{hit ? Outcome::kHit : Outcome::kCrash, crash->Signature(), crash};
  if (hit) return Judgement{Outcome::kHit, evidence.health_failure};
  // A miss counts only if the network that the PoC relied on was there throughout.
  if (!evidence.network_problem.empty()) {
    return Fail(Fault::kLab, "the fake internet: ", evidence.network_problem);
  }
  return JudgeQuietAttempt(evidence);
}

}  // namespace

std::vector<Crash> FindCrashes(const AttemptEvidence& evidence) {
  std::vector<Crash> crashes;
  if (auto crash = FindKernelCrash(evidence.console, evidence.emulated_smp)) {
    crashes.push_back(std::move(*crash));
  }
  if (evidence.kernel_died) return crashes;
  for (const ServiceState& service : evidence.services) {
    if (auto crash = FindSanitizerReport(service.log)) crashes.push_back(std::move(*crash));
  }
  if (auto crash = evidence.poc ? FindSanitizerReport(evidence.poc->output) : std::nullopt) {
    crash->in_target = !evidence.has_service && !evidence.has_peer;
    crashes.push_back(std::move(*crash));
  }
  for (const auto& [pid, said] : evidence.cores) crashes.push_back(CoreCrash(evidence, pid, said));
  if (std::ranges::any_of(crashes, &Crash::in_target)) return crashes;
  for (const ServiceState& service : evidence.services) {
    if (const int64_t code = ParseInteger(Trim(service.exit_status)).value_or(0); code != 0) {
      crashes.push_back({Cat("exit status ", code), "the service"});
    }
  }
  return crashes;
}

OracleState CheckOracle(const Oracle& oracle, const AttemptEvidence& evidence) {
  return CheckOracleWith(oracle, evidence, ChooseCrash(oracle, FindCrashes(evidence)));
}

Expected<Judgement> JudgeAttempt(const Oracle& oracle, const AttemptEvidence& evidence) {
  Judgement judgement = TRY(Classify(oracle, evidence));
  // A slow host can keep things from happening, but makes no marker and no crash.
  const bool happened = judgement.outcome == Outcome::kCrash ||
                        (judgement.outcome == Outcome::kHit && !oracle.hang.value_or(false));
  if (happened || evidence.lag.empty()) return judgement;
  return Fail(Fault::kBusy, model::FellBehind(evidence.lag));
}

}  // namespace blastcell::triage
