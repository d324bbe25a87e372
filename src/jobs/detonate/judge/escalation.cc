#include "jobs/detonate/judge/escalation.h"

namespace blastcell::detonate {
namespace {

bool HasAlarmingSignature(const Report& report) {
  return std::ranges::any_of(report.signatures, [](const model::Signature& signature) {
    return signature.severity >= model::Severity::kMedium;
  });
}

}  // namespace

std::string WhyEscalate(const Report& report) {
  if (report.status == model::Completeness::kFailed ||
      report.run.ending == model::RunEnding::kNotStarted ||
      report.environment.tier == TierUsed::kDeep) {
    return "";
  }
  if (std::ranges::count(report.signatures, "vm-check", &model::Signature::id) != 0) {
    return "it checked for a virtual machine";
  }
  const model::Traffic& traffic = report.traffic();
  const bool idle = report.files.empty() && traffic.dns.empty() && traffic.connections.empty();
  return idle && !HasAlarmingSignature(report) ? "it changed no file and contacted no host" : "";
}

bool WorthRepeating(const Report& report) {
  return !HasAlarmingSignature(report) && report.run.ending != model::RunEnding::kTimedOut;
}

}  // namespace blastcell::detonate
