#include "jobs/firmware/job.h"

#include "jobs/firmware/case_batch.h"
#include "jobs/firmware/digest.h"
#include "jobs/firmware/examine.h"
#include "jobs/firmware/file_diff.h"
#include "jobs/firmware/fuzz/campaign.h"
#include "jobs/firmware/judge/diff.h"
#include "jobs/firmware/judge/outcomes.h"
#include "jobs/firmware/output/junit.h"
#include "jobs/firmware/output/page.h"
#include "jobs/firmware/output/sarif.h"
#include "jobs/firmware/replay.h"
#include "jobs/firmware/retest.h"

namespace blastcell::firmware {
namespace {

// Takes a side's problems and environment into the report of the diff.
void AddSide(Report& whole, const std::string& side, const Report& part) {
  for (const std::string& problem : part.problems) {
    if (part.status == model::Completeness::kFailed) {
      whole.MarkFailed(Cat(side, ": ", problem));
    } else {
      whole.MarkIncomplete(Cat(side, ": ", problem));
    }
  }
  if (part.environment.device) {
    whole.environment = part.environment;
  } else {
    whole.environment.Add(part.environment);
  }
}

Expected<Report> RunDiff(jobs::Context& context, const Settings& settings) {
  Report report;
  report.Begin(kJobName, report.environment);
  report.action = Action::kDiff;
  for (const Settings::Input& image : settings.images) {
    const std::string side = image.file.filename();
    context.Tell({.text = Cat(side, ": ", image.name)});
    Report part = TRY(Examine(context, settings, image, context.output / side));
    AddSide(report, side, part);
    (report.a ? report.b : report.a).emplace(std::move(part));
  }
  report.diff.emplace();
  if (report.status == model::Completeness::kFailed || ValueOf(report.a->rootfs) == nullptr ||
      ValueOf(report.b->rootfs) == nullptr) {
    return report;
  }
  Diff diff = DiffReports(*report.a, *report.b);
  diff.files = TRY(DiffExports(context, settings, report));
  if (settings.boots && context.request() == model::Request::kFinish) {
    // What one side had no time to do is no change.
    for (auto* part : {&diff.findings, &diff.services, &diff.egress, &diff.cases}) part->reset();
    report.MarkIncomplete("it was ended on request, so the boots were not compared");
  }
  report.diff.emplace(std::move(diff));
  return report;
}

Status CheckJob(const Options& options, const Path& inputs) {
  TRY(ReadSettings(options, inputs));
  return {};
}

Expected<Report> RunJob(const Options& options, jobs::Context& context) {
  const Settings settings = TRY(ReadSettings(options, context.inputs));
  if (options.action == Action::kFuzz) TRY(CheckFuzzable(context, settings));
  if (options.action == Action::kDiff) return RunDiff(context, settings);
  if (options.snapshot) return Retest(context, settings, *options.snapshot);
  return Examine(context, settings, settings.images[0], context.output);
}

Status Assist(const Options& options, jobs::Context& context, const std::string& brief,
              const jobs::TaskLoop& task_loop) {
  const Settings settings = TRY(ReadSettings(options, context.inputs));
  const auto assist = options.action == Action::kFuzz ? AssistWithFuzzing : AssistWithCases;
  return assist(context, settings, brief, task_loop);
}

Status RewriteJUnit(const Report& report, const Path& output) {
  if (report.a) TRY(RewriteJUnit(*report.a, output / "a"));
  if (report.b) TRY(RewriteJUnit(*report.b, output / "b"));
  return report.cases ? WriteFile(output / kJUnitFile, JUnit(report)) : Status();
}

Status Disturb(Report& report, const std::string& problem, const Path& output) {
  MarkDisturbed(report, problem);
  return RewriteJUnit(report, output);
}

}  // namespace

jobs::Definition<Options, Report> Job() {
  return {.name = kJobName,
          .check = CheckJob,
          .run = RunJob,
          .assist = Assist,
          .html = Page,
          .sarif = AsSarif,
          .digest = DigestOf,
          .search_terms = AddSearchTerms,
          .is_report_file = IsReportFile,
          .disturb = Disturb,
          .compare = AddComparableFacts,
          .pin = PinOptions};
}

}  // namespace blastcell::firmware
