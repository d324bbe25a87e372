#include "jobs/firmware/examine.h"

#include "base/hash.h"
#include "base/steady_clock.h"
#include "jobs/firmware/boot_report.h"
#include "jobs/firmware/case_runner.h"
#include "jobs/firmware/output/junit.h"
#include "jobs/firmware/output/sbom.h"
#include "jobs/firmware/unpack.h"

namespace blastcell::firmware {
namespace {

constexpr Millis kSnapshotLifetime = 24h;

bool Finishing(const jobs::Context& context) {
  return context.request() == model::Request::kFinish;
}

// Freezes the device, with each reachable port relayed to where `sandbox forward` looks for it.
Expected<sandbox::SnapshotPtr> Freeze(jobs::Context& context, const Booted& booted) {
  for (const ProbedService& service : booted.services) {
    if (service.reachable_at.empty()) continue;
    TRY(Forward(*booted.guest, service.reachable_at, service.port));
  }
  const auto snapshot = TRY(booted.guest->Capture());
  snapshot->kept_for = sandbox::KeptFor::kJob;
  snapshot->expires_at = SteadyMillis() + kSnapshotLifetime.count();
  TRY(context.snapshots.Keep(snapshot));
  return snapshot;
}

Status FreezeAndTest(jobs::Context& context, const Settings& settings, const Booted& booted,
                     const Path& output, Report& report) {
  // A device whose boot was ended early may not be ready for its set-up, and runs no case anyway.
  const Expected<SetUpResult> set_up =
      Finishing(context) ? SetUpResult() : SetUp(booted, settings.cases);
  const sandbox::SnapshotPtr snapshot = TRY(Freeze(context, booted));
  report.snapshot.emplace(snapshot->id);
  if (!set_up) return Within("set-up failed", set_up.error());
  if (!set_up->failure.empty()) {
    report.MarkFailed("set-up failed: " + set_up->failure);
    return {};
  }
  if (settings.cases.cases.empty()) return {};
  TRY(context.lab.Delete(booted.guest->id()));
  const Deadline start = Now();
  report.cases = RunCases(context, settings, booted, snapshot, set_up->kept);
  report.cases_ms = static_cast<uint64_t>(MillisSince(start));
  for (const CaseReport& one : *report.cases) {
    if (one.result == CaseResult::kError || one.result == CaseResult::kSkipped) {
      report.MarkIncomplete("a case did not run: " + one.reason);
    }
  }
  return WriteFile(output / kJUnitFile, JUnit(report));
}

Status BootAndTest(jobs::Context& context, const Settings& settings, const Hints& hints,
                   const Path& output, Report& report) {
  report.boot.emplace();
  report.services.emplace();
  report.snapshot.emplace();
  const RootFilesystem& rootfs = *ValueOf(report.rootfs);
  const Processor* processor = FindProcessor(rootfs);
  if (processor == nullptr) {
    report.MarkFailed(WhyNoProcessor(rootfs));
    return {};
  }
  const Booted booted =
      TRY(BootDevice(context, settings, *processor, hints, output / kArchiveFile));
  TRY(ReportBoot(booted, settings, hints, output, report));
  if (booted.usable()) return FreezeAndTest(context, settings, booted, output, report);
  if (!settings.cases.cases.empty()) report.MarkFailed("no case ran, as the device did not boot");
  return {};
}

Status UnpackAndBoot(jobs::Context& context, const Settings& settings, const Path& image,
                     const Path& output, Report& report) {
  const std::optional<Hints> hints = TRY(Unpack(context, settings, image, output, report));
  if (!hints) return {};
  TRY(WriteFile(output / kSbomFile, Sbom(report)));
  if (!settings.boots) return {};
  if (!Finishing(context)) return BootAndTest(context, settings, *hints, output, report);
  report.MarkIncomplete("it was ended on request before the boot");
  return {};
}

Action ActionOf(const Settings& settings) {
  if (!settings.boots) return Action::kUnpack;
  return settings.cases.cases.empty() ? Action::kRun : Action::kTest;
}

}  // namespace

Expected<Report> Examine(jobs::Context& context, const Settings& settings,
                         const Settings::Input& image, const Path& output) {
  Report report;
  report.Begin(kJobName, report.environment);
  report.action = ActionOf(settings);
  const std::string sha256 = TRY(Sha256OfFile(image.file));
  report.image = Image{image.name, std::filesystem::file_size(image.file), sha256};
  report.rootfs.emplace();
  report.layers.emplace();
  report.findings.emplace();
  report.startup.emplace();
  report.components.emplace();
  report.entropy.emplace();
  TRY(MakeFolders(output));
  if (const Status done = UnpackAndBoot(context, settings, image.file, output, report); !done) {
    TRY(context.CheckCancelled());
    report.MarkFailed(done.error().message);
  }
  model::SortBySeverity(*report.findings);
  return report;
}

}  // namespace blastcell::firmware
