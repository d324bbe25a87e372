#include "firmware/job.h"

#include "base/hash.h"
#include "base/json.h"
#include "firmware/diff.h"
#include "firmware/sbom.h"
#include "firmware/settings.h"
#include "report/envelope.h"

namespace blastcell::firmware {
namespace {

Status Examine(jobs::Context& context, const Settings& settings, const Path& image,
               const Path& output, Json& report) {
  TRY(Unpack(context, image, settings.limits, output, report));
  if (report["rootfs"].is_null()) return {};
  return WriteFile(output / "sbom.cdx.json", Dump(Sbom(report), 2) + "\n");
}

Expected<Json> ReportOn(jobs::Context& context, const Settings& settings,
                        const Settings::Image& image, const Path& output) {
  Json report = report::NewReport("firmware");
  report["action"] = settings.action == "diff" ? "unpack" : settings.action;
  const std::string sha256 = TRY(Sha256OfFile(image.file));
  report["image"] = {
      {"name", image.name}, {"size", std::filesystem::file_size(image.file)}, {"sha256", sha256}};
  report["rootfs"] = nullptr;
  for (const char* list : {"layers", "findings", "startup", "components", "entropy"}) {
    report[list] = Json::array();
  }
  TRY(MakeFolders(output));
  if (const Status done = Examine(context, settings, image.file, output, report); !done) {
    if (context.request() == jobs::Request::kCancel) return Failure(done.error());
    report::MarkFailed(report, done.error().message);
  }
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
  if (report["status"] == "failed") return report;
  const std::string a = TRY(ReadFile(context.output / "a" / kListingFile));
  const std::string b = TRY(ReadFile(context.output / "b" / kListingFile));
  Json files = TRY(DiffListings(a, b));
  report["diff"] = DiffReports(report["a"], report["b"]);
  report["diff"]["files"] = std::move(files);
  return report;
}

}  // namespace

Expected<Json> RunJob(jobs::Context& context) {
  const Settings settings = TRY(ReadSettings(context.options, context.inputs));
  if (settings.action == "diff") return Diff(context, settings);
  return ReportOn(context, settings, settings.images[0], context.output);
}

}  // namespace blastcell::firmware
