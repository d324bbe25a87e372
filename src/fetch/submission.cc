#include "fetch/submission.h"

#include "base/text.h"
#include "codec/codec.h"
#include "engine/templates/inputs.h"
#include "fetch/packages.h"
#include "fetch/targets.h"
#include "jobs/detonate/options.h"
#include "jobs/detonate/report.h"
#include "jobs/stored_options.h"
#include "jobs/triage/options.h"

namespace blastcell::fetch {
namespace {

namespace fs = std::filesystem;

constexpr Millis kPatience = 15min;

Status Copy(const Path& from, const Path& to) {
  std::error_code error;
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::skip_existing, error);
  return error ? FailWithCode(error.value(), "cannot keep a download") : Status();
}

}  // namespace

Status AddPackage(const std::string& purl, model::Submission& submission, const Path& inputs,
                  const Path& scratch) {
  if (submission.kind != detonate::kJobName) {
    return Fail(Fault::kBadInput, "only a detonation takes a 'package'");
  }
  if (Exists(inputs / detonate::kSampleInput) || Exists(inputs / detonate::kDependenciesInput)) {
    return Fail(Fault::kBadInput, "give either a sample or a 'package'");
  }
  if (Printable(purl) != purl) return Fail(Fault::kBadInput, "that is not a package's name");
  const auto sent = TRY(codec::Decode<detonate::Options>(submission.options.json, "options"));
  const auto packages = TRY(FetchPackages({purl}, scratch, After(kPatience), NoProgress));
  if (!packages[0]) return Failure(packages[0].error());
  const Package& package = *packages[0];
  TRY(Copy(package.file, inputs / detonate::kSampleInput));
  if (!package.dependencies.empty()) {
    TRY(Copy(package.dependencies, inputs / detonate::kDependenciesInput));
  }
  detonate::Options named = sent;
  named.name = ValidUtf8(package.file.filename().native());
  submission.options =
      jobs::WithChanges(submission.options, codec::ViewOf(sent), codec::ViewOf(named));
  if (submission.label.empty()) submission.label = purl;
  return {};
}

Status AddTargets(const model::Submission& submission, const Path& inputs, const Path& scratch) {
  if (submission.kind != triage::kJobName) {
    return Fail(Fault::kBadInput, "only a triage takes 'fetch'");
  }
  const auto options = TRY(codec::Decode<triage::Options>(submission.options.json, "options"));
  const templates::Node document = TRY(templates::ReadInputDocument(inputs, options.file));
  const triage::Source source = TRY(triage::FindSource(document, inputs));
  if (!source.NeedsDownloads() || TRY(triage::ReadDownloads(inputs, source.request))) return {};
  if (!source.AsksOnlyRegistries()) {
    return templates::Mistake(source.where,
                              "the server fetches only from package registries. Run `blastcell "
                              "triage`, or submit a bundle that it has made");
  }
  const TargetFetcher fetcher{inputs, scratch, After(kPatience)};
  const triage::Downloads downloads = TRY(fetcher.Fetch(source, Printable(options.file)));
  const Path index = inputs / triage::kDownloadsIndex;
  RemoveTree(index.parent_path());
  TRY(MakeFolders(index.parent_path()));
  for (const triage::DownloadedFile& file : downloads.AllFiles()) {
    TRY(Copy(CachedPath(file), inputs / file.InputName()));
  }
  return WriteFile(index, codec::Encode(downloads, 1));
}

}  // namespace blastcell::fetch
