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
  if (sample.description) return Cat(*sample.description, ", ", FormatSize(sample.size));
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

std::string DescribePackage(const Report& report) {
  return report.package ? Cat(report.package->name, ' ', report.package->version) : "";
}

std::vector<std::pair<std::string, std::string>> DescribeDocument(const Document& document) {
  std::vector<std::pair<std::string, std::string>> lines;
  for (const MailHeader& header : document.headers) {
    const std::string name = Lower(header.name);
    if (name == "from" || name == "reply-to" || name == "to" || name == "subject" ||
        name == "date") {
      lines.emplace_back(name, header.value);
    }
  }
  for (const std::string& link : document.links) lines.emplace_back("link", report::Defang(link));
  for (const DocumentScript& script : document.scripts) {
    lines.emplace_back(
        script.language,
        Cat(script.name, script.needs_windows ? " (needs Windows): " : ": ", script.text));
  }
  for (const std::string& action : document.actions) lines.emplace_back("it", action);
  for (const std::string& name : document.embedded) lines.emplace_back("holds", name);
  return lines;
}

std::vector<std::string> SummaryOf(const Report& report, const std::vector<std::string>& hosts) {
  std::vector<std::string> sentences = report.summary.value_or(std::vector<std::string>());
  for (std::string& sentence : sentences) sentence = behaviour::DefangWithin(sentence, hosts);
  return sentences;
}

std::vector<std::pair<std::string, const Report*>> OtherRuns(const Report& report) {
  std::vector<std::pair<std::string, const Report*>> runs;
  if (report.first_run) {
    runs.emplace_back("The run " + report.first_run->condition.value_or("before"),
                      &*report.first_run);
  }
  if (report.against) runs.emplace_back("The earlier release", &*report.against);
  for (const Report& part : report.Branches()) {
    runs.emplace_back(Cat("In the branch ", part.branch ? part.branch->name : "", ", forked after ",
                          report::FormatDuration(part.forked_at_ms.value_or(0))),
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
