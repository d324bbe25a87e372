#include "jobs/firmware/examine.h"

#include "base/hash.h"
#include "jobs/firmware/boot_report.h"
#include "jobs/firmware/boot_search.h"
#include "jobs/firmware/output/sbom.h"
#include "jobs/firmware/retest.h"
#include "jobs/firmware/unpack.h"

namespace blastcell::firmware {
namespace {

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
  if (hints || !ItemsOf(report.components).empty())
    TRY(WriteFile(output / kSbomFile, Sbom(report)));
  if (!settings.boots) return {};
  if (report.system) return Fail(Fault::kBadInput, "only Linux can be booted");
  if (!hints) return {};
  if (context.request() != model::Request::kFinish)
    return BootAndTest(context, settings, *hints, output, report);
  report.MarkIncomplete("it was ended on request before the boot");
  return {};
}

Action ActionOf(const Settings& settings) {
  if (!settings.boots) return Action::kUnpack;
  if (settings.options.action == Action::kFuzz) return Action::kFuzz;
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
  if (ValueOf(report.rootfs) != nullptr || !ItemsOf(report.components).empty()) {
    JudgeVulnerabilities(settings.feed, report);
  }
  model::SortBySeverity(*report.findings);
  return report;
}

}  // namespace blastcell::firmware
