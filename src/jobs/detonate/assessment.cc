#include "jobs/detonate/assessment.h"

#include "behaviour/listing.h"
#include "behaviour/rules/signatures.h"
#include "engine/network/protocol.h"
#include "jobs/detonate/decoy_search.h"
#include "jobs/detonate/judge/escalation.h"
#include "jobs/detonate/judge/iocs.h"
#include "jobs/detonate/judge/trace.h"
#include "jobs/detonate/memory.h"
#include "jobs/detonate/scan_run.h"

namespace blastcell::detonate {
namespace {

static_assert(kRecordedPathBytes == network::kMaxTextBytes);

void ListBehaviour(RunRecord& record, report::EvidenceWriter& evidence, Report& report) {
  DropResolverProbes(record.activity, report.traffic());
  record.changes.AddTrace(record.activity, record.disk_is_current);
  report.Tolerate("cannot keep dropped files",
                  record.changes.AddContents(record.activity, evidence));
  behaviour::Listing listing = behaviour::List(record.run, record.activity, record.changes);
  for (const std::string& problem : listing.problems) report.MarkIncomplete(problem);
  for (const std::string& note : listing.notes) report.AddNote(note);
  static_cast<model::Behaviour&>(report) = std::move(static_cast<model::Behaviour&>(listing));
  report.trace = {.events = record.activity.events,
                  .lost = record.activity.lost_events,
                  .cut = record.activity.dropped_events,
                  .skipped_ms = record.activity.skipped_ms};
  if (LoadedKernelModule(record.activity)) {
    report.MarkIncomplete("the sample loaded a kernel module, which can blind the tracer");
  }
}

}  // namespace

std::vector<Doubt> Assess(const RunSetup& setup, const Launch& launch, RunRecord& record,
                          report::EvidenceWriter& evidence, Report& report) {
  std::vector<Doubt> doubts;
  for (Doubt& doubt : record.doubts) {
    if (setup.phase != nullptr && setup.phase->probes) {
      report.AddNote(doubt.reason);
    } else {
      doubts.push_back(std::move(doubt));
    }
  }
  if (!record.starvation.empty()) {
    doubts.push_back(
        {record.starvation, "rerun on a host with less to do, or with --real-sleeps", true});
  }
  ListBehaviour(record, evidence, report);
  if (record.decoys.empty() && UsedNetwork(report)) {
    doubts.push_back({"it used the network, and its template has no decoys to show what it sent",
                      "bake the template from today's `persona`, and rerun"});
  }
  std::ranges::move(SurveyFacts(launch.hostname, launch.machine_id, launch.mac),
                    std::back_inserter(record.decoys));
  DecoySearch search(record.decoys, setup.output);
  report.Tolerate("cannot tell what it sent", search.AddFlows(record.activity, report));
  report.Tolerate("cannot tell what it destroyed",
                  search.AddLosses(record.changes, record.disk_is_current));
  // A library that is imported has nothing to say.
  const bool left_silently =
      IsSilent(report) && (setup.phase == nullptr || setup.phase->name == "run");
  report.signatures = behaviour::MatchRules(
      setup.job.rules, {record.activity, record.changes, report.traffic(), launch.path,
                        record.started_at, *report.flows, left_silently});
  if (record.unknown_protocol &&
      std::ranges::count(report.signatures, "remote-control", &model::Signature::id) == 0) {
    doubts.push_back(*record.unknown_protocol);
  }
  if (setup.job.yara)
    ScanRun(*setup.job.yara, {record.activity, record.changes, setup.sample.sha256, setup.output},
            report);
  if (setup.settings.memory) {
    report.Tolerate("cannot keep the memory of processes",
                    KeepProcessMemory(record.activity, setup.output, report));
  }
  model::SortBySeverity(report.signatures);
  report.iocs = FindIocs(report, launch.hostname, record.placed);
  report.Tolerate("cannot search the memory of processes", AddMemoryIocs(record.activity, report));
  return doubts;
}

}  // namespace blastcell::detonate
