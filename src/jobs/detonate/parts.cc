#include "jobs/detonate/parts.h"

#include <array>

#include "base/text.h"
#include "codec/codec.h"
#include "jobs/detonate/output/exports.h"
#include "jobs/detonate/output/page.h"

namespace blastcell::detonate {
namespace {

Status WritePart(const Report& part, const Path& folder) {
  TRY(WriteFile(folder / "report.json", codec::Encode(part, 2)));
  return WriteFile(folder / "report.html", ReportPage(part));
}

void TakeBack(Report& report, const std::string& problem) {
  for (Report* part : report.Parts()) TakeBack(*part, problem);
  report.MarkIncomplete(problem);
  Judgement& judgement = report;
  judgement = Disturbed(judgement, problem);
}

Status RewriteFiles(const Report& report, const Path& output) {
  for (const Report* part : report.Parts()) {
    const Path folder = output / part->folder.value_or("");
    TRY(RewriteFiles(*part, folder));
    TRY(WritePart(*part, folder));
  }
  return WriteIndicators(report, output);
}

}  // namespace

Status PublishPart(Report& part, const std::vector<Doubt>& doubts, const Path& output,
                   const std::string& folder) {
  part.folder = folder;
  part.SetVerdict(doubts);
  WriteExports(part, output / folder);
  return WritePart(part, output / folder);
}

Status MarkDisturbed(Report& report, const std::string& problem, const Path& output) {
  TakeBack(report, problem);
  return RewriteFiles(report, output);
}

bool IsReportFile(std::string_view name) {
  constexpr auto kOurs =
      std::to_array<std::string_view>({"report.json", "report.html", "iocs.csv", "stix.json",
                                       "misp.json", "capture.pcap", "egress.ndjson"});
  const std::vector<std::string> steps = Split(name, '/');
  size_t at = 0;
  while (at + 1 < steps.size()) {
    if (steps[at] == kMembersFolder || steps[at] == kPhasesFolder || steps[at] == kBranchesFolder) {
      at += 2;
    } else if (steps[at] == kFirstRunFolder || steps[at] == kAgainstFolder) {
      ++at;
    } else {
      return false;
    }
  }
  return at + 1 == steps.size() && std::ranges::count(kOurs, steps[at]) != 0;
}

}  // namespace blastcell::detonate
