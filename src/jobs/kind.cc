#include "jobs/kind.h"

#include "base/text.h"

namespace blastcell::jobs {

Expected<const Kind*> FindKind(const Kinds& kinds, std::string_view name) {
  std::vector<std::string> names;
  for (const Kind& kind : kinds) {
    if (kind.name == name) return &kind;
    names.push_back(kind.name);
  }
  return Fail(Fault::kBadInput, "no kind of job is called '", Printable(name.substr(0, 100)),
              "'; there are: ", Join(names, ", "));
}

Expected<ReportPtr> ReadReportFile(const Kind& kind, const Fd& file) {
  const std::string text = TRY(ReadToEnd(file.get(), SIZE_MAX));
  Expected<ReportPtr> report = kind.read_report(text);
  if (report) return report;
  return Fail(Fault::kConflict, "the job's report is damaged (", report.error().message, ")");
}

}  // namespace blastcell::jobs
