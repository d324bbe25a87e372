#include "jobs/firmware/digest.h"

#include <set>

#include "jobs/firmware/boot_report.h"
#include "jobs/firmware/judge/outcomes.h"
#include "jobs/firmware/output/junit.h"
#include "jobs/firmware/output/sbom.h"

namespace blastcell::firmware {
namespace {

// The device's own generation is no template's, so it is not among them.
void AddGenerations(const Report& report, std::set<std::string>& generations) {
  if (const std::string id = report.environment.generation.value_or(""); !id.empty()) {
    generations.insert(id);
  }
  if (report.a) AddGenerations(*report.a, generations);
  if (report.b) AddGenerations(*report.b, generations);
}

}  // namespace

jobs::Digest DigestOf(const Report& report) {
  std::set<std::string> generations;
  AddGenerations(report, generations);
  jobs::Digest digest = {.outcomes = Outcomes(report)};
  if (report.image) digest.sha256 = report.image->sha256;
  digest.generations.assign(generations.begin(), generations.end());
  return digest;
}

void AddSearchTerms(const Report& report, report::SearchTerms& terms) {
  terms.Add(report.image);
  terms.AddEach(ItemsOf(report.findings), &Finding::id, &Finding::title, &Finding::path);
  terms.AddEach(ItemsOf(report.startup), &StartupEntry::name);
  terms.AddEach(ItemsOf(report.components), &Component::name, &Component::path);
  terms.AddEach(ItemsOf(report.vulnerabilities), &Vulnerability::id);
  terms.AddEach(ItemsOf(report.cases), &CaseReport::name);
  if (report.network) terms.AddTraffic(*report.network);
  if (report.a) AddSearchTerms(*report.a, terms);
  if (report.b) AddSearchTerms(*report.b, terms);
  if (const Diff* diff = ValueOf(report.diff)) {
    for (const Diff::Part& part : diff->Parts()) terms.AddEach(part.changes, &Change::name);
  }
}

bool IsReportFile(std::string_view name) {
  if (name.starts_with("a/") || name.starts_with("b/")) name.remove_prefix(2);
  return name == kJUnitFile || name == kSbomFile || name == kConsoleFile || name == kSyscallsFile ||
         name == kShimsFile || name == "capture.pcap" || name == "egress.ndjson";
}

}  // namespace blastcell::firmware
