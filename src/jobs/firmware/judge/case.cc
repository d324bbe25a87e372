#include "jobs/firmware/judge/case.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "jobs/firmware/pattern.h"
#include "model/lag.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kEndOfHeadBytes = 4;  // The empty line between an HTTP head and its body.
constexpr double kFairShare = 0.75;    // Of a timeout, that the device must have had to itself.

// The first expectation that does not hold, if there is one.
std::string Unmet(const Case& one, const CaseEvidence& seen) {
  const Expectation& expect = one.expect;
  if (one.kind != CaseKind::kUdp) {
    if (seen.response == Response::kRefused) return "the connection was refused";
    if (seen.response == Response::kUnreachable) return "the port is unreachable";
  }
  if (expect.status && expect.status != seen.status) {
    return Cat("the status is ", seen.status ? Cat(*seen.status) : "missing", ", not ",
               *expect.status);
  }
  if (!expect.body.empty() && !Search(expect.body, seen.body)) {
    return "the body does not match " + expect.body;
  }
  if (!expect.file.empty() && !seen.file_exists) return expect.file + " does not exist";
  if (!seen.called_back.value_or(true)) return expect.callback + " was not contacted";
  return "";
}

// What the device did, however slow the host was.
std::pair<CaseResult, std::string> AtFaceValue(const Case& one, const CaseEvidence& seen) {
  if (!seen.panic.empty()) return {CaseResult::kPanicked, seen.panic};
  if (seen.wedged) return {CaseResult::kHung, "the device is wedged"};
  if (!seen.crashes.empty()) {
    const Crash& crash = seen.crashes[0];
    return {CaseResult::kCrashed, Cat(crash.process, " died of signal ", crash.signal)};
  }
  if (!seen.alive) return {CaseResult::kCrashed, "the device's init ended"};
  if (seen.stopped_listening) return {CaseResult::kCrashed, "the port no longer listens"};
  // A raw protocol may well have no answer.
  const bool must_answer = one.kind == CaseKind::kHttp || one.kind == CaseKind::kCommand;
  if (must_answer && seen.response == Response::kSilent) {
    return {CaseResult::kHung, "there was no answer in time"};
  }
  const std::string unmet = Unmet(one, seen);
  return {unmet.empty() ? CaseResult::kPassed : CaseResult::kUnmet, unmet};
}

// Whether the result may be due to the case's timeout.
bool RanOutOfTime(const Case& one, const CaseEvidence& seen, CaseResult result) {
  if (result != CaseResult::kUnmet) return result == CaseResult::kHung;
  return seen.response == Response::kSilent || seen.response == Response::kUnreachable ||
         one.kind == CaseKind::kTcp || !one.expect.callback.empty();
}

// The share of the time in which the device really ran.
double SpeedOf(const CaseTiming& timing) {
  return 1 - static_cast<double>(timing.lost_ms) /
                 static_cast<double>(std::max<int64_t>(timing.elapsed_ms, 1));
}

// How the host may have caused the result. Empty if it cannot have.
std::string HostsPart(const CaseTiming& timing, bool ran_out_of_time) {
  if (!ran_out_of_time) return timing.starvation;
  if (!timing.stall.empty()) return timing.stall;
  const double had_ms = SpeedOf(timing) * static_cast<double>(timing.timeout_ms);
  if (had_ms >= kFairShare * static_cast<double>(timing.due_ms)) return "";
  return Cat("the device waited for the host during ", model::InSeconds(Millis(timing.lost_ms)),
             " of ", model::InSeconds(Millis(timing.elapsed_ms)));
}

}  // namespace

bool CaseOutcome::is_fault() const {
  return result == CaseResult::kCrashed || result == CaseResult::kHung ||
         result == CaseResult::kPanicked;
}

CaseOutcome JudgeCase(const Case& one, const CaseEvidence& evidence) {
  const auto [result, reason] = AtFaceValue(one, evidence);
  if (result != CaseResult::kCrashed && result != CaseResult::kPanicked) {
    const std::string cause = HostsPart(evidence.timing, RanOutOfTime(one, evidence, result));
    if (!cause.empty()) {
      return {.result = CaseResult::kError,
              .reason = model::FellBehind(cause),
              .slowdown = 1 / std::max(SpeedOf(evidence.timing), 1 / kMaxStretch)};
    }
  }
  return {result, reason, evidence};
}

CaseOutcome Confirm(CaseOutcome fault, const CaseOutcome& second) {
  // A slow device must not pass for one that hangs.
  if (fault.result == CaseResult::kHung && !second.is_fault()) return second;
  fault.confirmed = second.result == fault.result;
  return fault;
}

CaseReport ReportCase(const Case& one, std::string_view request, const CaseOutcome& outcome) {
  const CaseEvidence& seen = outcome.evidence;
  CaseReport row = {.name = one.name,
                    .result = outcome.result,
                    .reason = ValidUtf8(outcome.reason),
                    .confirmed = outcome.confirmed,
                    .status = seen.status,
                    .body = report::Shorten(Printable(seen.body.substr(0, 400), true), 200),
                    .body_sha256 = Sha256(seen.body),
                    .crashes = seen.crashes};
  if (seen.rewound) row.rewound = true;
  if (seen.head.size() + seen.body.size() + kEndOfHeadBytes >= device::kMaxBodyBytes) {
    row.body_cut = true;
  }
  if (outcome.result != CaseResult::kPassed) {
    row.request = report::Shorten(Printable(request), 300);
    row.request_base64 = Base64(request);
  }
  return row;
}

}  // namespace blastcell::firmware
