#include "jobs/detonate/output/view.h"

#include "base/text.h"
#include "behaviour/view.h"
#include "report/terminal.h"

namespace blastcell::detonate {

report::Tone VerdictTone(Verdict verdict) {
  if (verdict == Verdict::kMalicious) return report::Tone::kBad;
  return verdict == Verdict::kNoFindings ? report::Tone::kGood : report::Tone::kWarn;
}

std::string DescribeSample(const SampleInfo& sample) {
  const std::string kind =
      Cat(sample.language.value_or(""), sample.arch.value_or(""), ' ', codec::WordFor(sample.type));
  return Cat(Trim(kind), ", ", FormatSize(sample.size));
}

std::string DescribeRun(const Report& report) {
  using enum model::RunEnding;
  const model::Run& run = report.run;
  if (run.ending == kNotStarted) return "did not start";
  const std::string how = run.ending == kExited ? Cat("exited with ", run.exit_code.value_or(0))
                          : run.ending == kSignaled
                              ? Cat("ended by signal ", run.signal.value_or(0))
                          : run.ending == kTimedOut ? "still running"
                                                    : "guest lost";
  const int64_t skipped = report.trace ? report.trace->skipped_ms : 0;
  return Cat(
      how, " after ", report::FormatDuration(run.duration_ms),
      skipped > 0 ? Cat("; ", report::FormatDuration(skipped), " of waiting were skipped") : "");
}

std::vector<std::string> SummaryOf(const Report& report, const std::vector<std::string>& hosts) {
  std::vector<std::string> sentences = report.summary.value_or(std::vector<std::string>());
  for (std::string& sentence : sentences) sentence = behaviour::DefangWithin(sentence, hosts);
  return sentences;
}

std::vector<std::pair<std::string, const Report*>> OtherRuns(const Report& report) {
  std::vector<std::pair<std::string, const Report*>> runs;
  if (report.first_run)
    runs.emplace_back(report.first_run->environment.tier == report.environment.tier
                          ? "Without root"
                          : "On the fast tier",
                      &*report.first_run);
  for (const Report& part : report.Branches()) {
    runs.emplace_back(Cat("In the branch ", part.branch ? part.branch->name : "", ", forked after ",
                          report::FormatDuration(report.forked_at_ms.value_or(0))),
                      &part);
  }
  return runs;
}

std::vector<std::string> HostsOf(const Report& report) {
  std::vector<std::string> hosts;
  for (const Ioc& ioc : report.iocs) {
    if (ioc.type == IocType::kDomain || ioc.type == IocType::kIpv4) hosts.push_back(ioc.value);
  }
  if (!report.flows) return hosts;
  for (const model::Flow& flow : *report.flows) {
    if (std::ranges::count(hosts, flow.to) == 0) hosts.push_back(flow.to);
  }
  return hosts;
}

}  // namespace blastcell::detonate
