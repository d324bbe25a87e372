#include "jobs/firmware/job.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/steady_clock.h"
#include "base/text.h"
#include "jobs/firmware/boot_report.h"
#include "jobs/firmware/case_runner.h"
#include "jobs/firmware/diff.h"
#include "jobs/firmware/junit.h"
#include "jobs/firmware/sbom.h"
#include "jobs/firmware/settings.h"
#include "report/envelope.h"

namespace blastcell::firmware {
namespace {

constexpr Millis kSnapshotLifetime = 24h;

bool Finishing(const jobs::Context& context) {
  return context.request() == model::Request::kFinish;
}

// Freezes the device, with each reachable port relayed to where `sandbox forward` looks for it.
Expected<sandbox::SnapshotPtr> Freeze(jobs::Context& context, const Booted& booted) {
  for (const Service& service : booted.services) {
    if (service.reachable_at.empty()) continue;
    TRY(Forward(*booted.guest, service.reachable_at, service.port));
  }
  const auto snapshot = TRY(booted.guest->Capture());
  snapshot->kept_for = sandbox::KeptFor::kJob;
  snapshot->expires_at = SteadyMillis() + kSnapshotLifetime.count();
  TRY(context.snapshots.Keep(snapshot));
  return snapshot;
}

Status Run(jobs::Context& context, const Settings& settings, const Hints& hints, const Path& output,
           Json& report) {
  report["boot"] = {{"reached", "none"}, {"seconds", 0}};
  report["services"] = Json::array();
  report["snapshot"] = nullptr;
  const Booted booted =
      TRY(Boot(context, settings, report["rootfs"], hints, output / kArchiveFile));
  TRY(ReportBoot(booted, settings, hints, output, report));
  const bool has_cases = !settings.cases.cases.empty();
  if (!booted.usable()) {
    return has_cases ? Fail(Fault::kLab, "no case ran, as the device did not boot") : Status();
  }
  // A device whose boot was ended early may not be ready for its set-up, and runs no case anyway.
  const auto kept =
      Finishing(context) ? std::vector<device::Pair>() : SetUp(booted, settings.cases);
  const sandbox::SnapshotPtr snapshot = TRY(Freeze(context, booted));
  report["snapshot"] = snapshot->id;
  if (!kept) return Within("set-up failed", kept.error());
  if (!has_cases) return {};
  TRY(context.lab.Delete(booted.guest->id()));
  const Deadline start = Now();
  report["cases"] = RunCases(context, settings, booted, snapshot, *kept);
  report["cases_ms"] = static_cast<int64_t>(MillisSince(start));
  for (const Json& one : Json(report["cases"])) {
    if (one["result"] == "error" || one["result"] == "skipped") {
      report::MarkIncomplete(report, "a case did not run: " + Text(one, "reason"));
    }
  }
  return WriteFile(output / "junit.xml", JUnit(report));
}

Status Examine(jobs::Context& context, const Settings& settings, const Path& image,
               const Path& output, Json& report) {
  const Hints hints = TRY(Unpack(context, image, settings.limits, output, report));
  if (report["rootfs"].is_null()) return {};
  TRY(WriteFile(output / "sbom.cdx.json", Dump(Sbom(report), 2) + "\n"));
  if (!settings.boots) return {};
  if (Finishing(context)) return Fail(Fault::kConflict, "it was ended on request before the boot");
  return Run(context, settings, hints, output, report);
}

Expected<Json> ReportOn(jobs::Context& context, const Settings& settings,
                        const Settings::Image& image, const Path& output) {
  Json report = report::NewReport("firmware");
  report["action"] = !settings.boots ? "unpack" : (settings.cases.cases.empty() ? "run" : "test");
  const std::string sha256 = TRY(Sha256OfFile(image.file));
  report["image"] = {
      {"name", image.name}, {"size", std::filesystem::file_size(image.file)}, {"sha256", sha256}};
  report["rootfs"] = nullptr;
  for (const char* list : {"layers", "findings", "startup", "components", "entropy"}) {
    report[list] = Json::array();
  }
  TRY(MakeFolders(output));
  if (const Status done = Examine(context, settings, image.file, output, report); !done) {
    if (context.request() == model::Request::kCancel) return Failure(done.error());
    const bool on_request = Finishing(context) && done.error().fault == Fault::kConflict;
    (on_request ? report::MarkIncomplete : report::MarkFailed)(report, done.error().message);
  }
  report::SortBySeverity(report["findings"]);
  return report;
}

Expected<Json> Diff(jobs::Context& context, const Settings& settings) {
  Json report = report::NewReport("firmware");
  report["action"] = "diff";
  for (const Settings::Image& image : settings.images) {
    const std::string side = image.file.filename();
    context.progress(Cat(side, ": ", image.name));
    const Json part = TRY(ReportOn(context, settings, image, context.output / side));
    const auto mark = part["status"] == "failed" ? report::MarkFailed : report::MarkIncomplete;
    for (const std::string& problem : Texts(part, "problems")) mark(report, side + ": " + problem);
    report::AddEnvironment(report, part["environment"]);
    report[side] = part;
  }
  report["diff"] = nullptr;
  if (report["status"] == "failed" || report["a"]["rootfs"].is_null() ||
      report["b"]["rootfs"].is_null()) {
    return report;
  }
  const std::string a = TRY(ReadFile(context.output / "a" / kListingFile));
  const std::string b = TRY(ReadFile(context.output / "b" / kListingFile));
  Json files = TRY(DiffListings(a, b));
  report["diff"] = DiffReports(report["a"], report["b"]);
  report["diff"]["files"] = std::move(files);
  if (settings.boots && Finishing(context)) {
    // What one side had no time to do is no change.
    for (const char* part : {"findings", "services", "egress", "cases"}) report["diff"].erase(part);
    report::MarkIncomplete(report, "it was ended on request, so the boots were not compared");
  }
  return report;
}

}  // namespace

Expected<Json> RunJob(jobs::Context& context) {
  const Settings settings = TRY(ReadSettings(context.options, context.inputs));
  if (settings.action == "diff") return Diff(context, settings);
  return ReportOn(context, settings, settings.images[0], context.output);
}

void MarkDisturbed(Json& report, const std::string& problem) {
  report::MarkIncomplete(report, problem);
  for (const char* side : {"a", "b"}) {
    if (report.contains(side)) MarkDisturbed(report[side], problem);
  }
  if (Member(report, "diff").is_object()) report["diff"].erase("cases");
  if (!report.contains("cases")) return;
  for (Json& one : report["cases"]) {
    if (one["result"] == "skipped") continue;
    one.update({{"result", "error"}, {"reason", ValidUtf8(problem)}, {"confirmed", nullptr}});
  }
}

Status RewriteExports(Json& report, const Path& output) {
  for (const char* side : {"a", "b"}) {
    if (report.contains(side)) TRY(RewriteExports(report[side], output / side));
  }
  return report.contains("cases") ? WriteFile(output / "junit.xml", JUnit(report)) : Status();
}

}  // namespace blastcell::firmware
