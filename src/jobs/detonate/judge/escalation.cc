#include "jobs/detonate/judge/escalation.h"

#include <re2/re2.h>

#include "base/for_re2.h"
#include "base/text.h"

namespace blastcell::detonate {
namespace {

bool HasSignature(const Report& report, model::Severity least) {
  return std::ranges::any_of(report.signatures, [&](const model::Signature& signature) {
    return signature.severity >= least;
  });
}

}  // namespace

bool IsIdle(const Report& report) { return report.files.empty() && !UsedNetwork(report); }

bool UsedNetwork(const Report& report) {
  return !report.traffic().dns.empty() || !report.traffic().connections.empty();
}

bool IsSilent(const Report& report) {
  return IsIdle(report) && report.run.stdout_.empty() && report.run.stderr_.empty();
}

bool IsSettled(const Report& report) {
  return report.status == model::Completeness::kFailed ||
         HasSignature(report, model::Severity::kHigh);
}

// Every shell and interpreter asks the kernel who it is, so the trace cannot tell.
bool AsksWhoItIs(std::string_view sample) {
  static const RE2 kAsks(
      R"((?i:gete?uid|getuser|whoami|user\.Current)|\bid +-|\$\{?(E?UID|USER|LOGNAME)\b|\$[<>] *[!=]=|(if|unless) *\(? *\$[<>])",
      RE2::Latin1);
  return RE2::PartialMatch(ForRe2(sample), kAsks);
}

std::string WhyRoot(const Report& report, const std::vector<Doubt>& doubts,
                    const std::function<bool()>& asks) {
  if (IsSettled(report) || report.environment.user == "root") return "";
  const auto refused = std::ranges::find(doubts, true, &Doubt::needs_root);
  if (refused != doubts.end()) return ValidUtf8(refused->reason);
  const bool left =
      report.run.exit_code == 0 ? IsSilent(report) : report.run.exit_code && IsIdle(report);
  return left && asks() ? "it asked who it was and left" : "";
}

std::string WhyEscalate(const Report& report) {
  if (report.status == model::Completeness::kFailed ||
      (report.run.ending == model::RunEnding::kNotStarted && !report.phases) ||
      report.environment.tier == TierUsed::kDeep) {
    return "";
  }
  if (std::ranges::count(report.signatures, "vm-check", &model::Signature::id) != 0) {
    return "it checked for a virtual machine";
  }
  return IsIdle(report) && std::ranges::all_of(report.Phases(), IsIdle) &&
                 !HasSignature(report, model::Severity::kMedium)
             ? "it changed no file and contacted no host"
             : "";
}

bool WorthRepeating(const Report& report) {
  return !HasSignature(report, model::Severity::kMedium) &&
         report.run.ending != model::RunEnding::kTimedOut;
}

}  // namespace blastcell::detonate
