#include "jobs/detonate/comparison.h"

#include "base/cat.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxDifferences = 200;

void AddComparableRun(const Report& report, report::Comparable& lines) {
  using model::FileChange, model::Process, model::Run, model::Signature;
  lines.Add("", report, &Report::status);
  lines.Add("run", report.run, &Run::ending, &Run::exit_code, &Run::signal);
  lines.Add("run", report.run, &Run::stdout_);
  lines.Add("run", report.run, &Run::stderr_);
  if (report.reboot) lines.Add("reboot", *report.reboot, &RebootRun::ending);
  lines.AddEach("processes", report.processes, &Process::uid, &Process::exe, &Process::argv);
  lines.AddEach("files", report.files, &FileChange::change, &FileChange::path, &FileChange::sha256,
                &FileChange::mode, &FileChange::target);
  lines.AddEach("signatures", report.signatures, &Signature::id, &Signature::severity);
  lines.AddTraffic(report.traffic());
}

void AddComparablePart(const Report& report, const std::string& where, report::Comparable& lines) {
  using model::ServiceMessage;
  lines.Within(where);
  lines.AddEnvironment(report.environment);
  lines.Add("", report, &Report::verdict);
  lines.Add("", report, &Report::escalation);
  lines.Add("sample", report.sample, &SampleInfo::sha256, &SampleInfo::type);
  if (report.not_run) {
    lines.AddEach("not_run", *report.not_run, &NotRun::path, &NotRun::sha256);
  }
  lines.AddEach("network.messages", report.traffic().messages, &ServiceMessage::service,
                &ServiceMessage::topic, &ServiceMessage::text);
  AddComparableRun(report, lines);
  if (report.first_run) AddComparablePart(*report.first_run, where + "first run: ", lines);
  for (const Report& member : report.Members()) {
    AddComparablePart(member, Cat(where, "member ", member.sample.path.value_or(""), ": "), lines);
  }
  for (const Report& phase : report.Phases()) {
    AddComparablePart(phase, Cat(where, "phase ", phase.phase.value_or(""), ": "), lines);
  }
  for (const Report& branch : report.Branches()) {
    const std::string name = branch.branch ? branch.branch->name : "";
    AddComparablePart(branch, Cat(where, "branch ", name, ": "), lines);
  }
}

std::vector<std::string> LinesOfRun(const Report& report) {
  report::Comparable lines;
  if (!report.phases) AddComparableRun(report, lines);
  for (const Report& phase : report.Phases()) {
    lines.Within(phase.phase.value_or("") + ": ");
    AddComparableRun(phase, lines);
  }
  return lines.Sorted();
}

std::vector<std::string> OnlyIn(const std::vector<std::string>& lines,
                                const std::vector<std::string>& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(lines, others, std::back_inserter(rest));
  if (const size_t count = rest.size(); count > kMaxDifferences) {
    rest.resize(kMaxDifferences);
    rest.push_back(Cat("and ", count - kMaxDifferences, " more"));
  }
  return rest;
}

}  // namespace

void AddComparable(const Report& report, report::Comparable& comparable) {
  AddComparablePart(report, "", comparable);
}

Differences CompareRuns(const Report& run, const Report& main) {
  const std::vector<std::string> here = LinesOfRun(run);
  const std::vector<std::string> there = LinesOfRun(main);
  return {.only_here = OnlyIn(here, there), .only_in_main = OnlyIn(there, here)};
}

}  // namespace blastcell::detonate
