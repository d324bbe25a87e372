#include "cli/triage_inputs.h"

#include <sysexits.h>

#include <map>

#include "base/text.h"
#include "cli/fetch_tool.h"
#include "cli/jobs.h"
#include "cli/output.h"
#include "codec/codec.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/judge/version_names.h"

namespace blastcell::cli {
namespace {

using triage::DownloadRequest;
using triage::Downloads;

// A registry may be private, and the rest of the cache is not.
Path TargetsCache() { return CacheFolder() / "targets"; }

// `action` is "list" or "fetch". The answer to the first has only the releases' names.
Expected<Downloads> AskRegistries(const std::string& action, const DownloadRequest& request,
                                  const std::string& where, const Path& folder,
                                  const Path& scratch) {
  TRY(WriteFile(scratch / "request", codec::Encode(request)));
  const ToolResult done = TRY(RunToolForStatus(
      FetchTool("targets.py", {action, TargetsCache(), folder, scratch}), kNever, Say));
  if (done.status == 0)
    return codec::Decode<Downloads>(TRY(ReadFile(scratch / "answer")), "downloads");
  const std::string why = Printable(ReadFile(scratch / "error").value_or(done.LastLines()));
  return Fail(done.status == EX_DATAERR ? Fault::kBadInput : Fault::kLab, where, ": ", why);
}

std::vector<std::string> NamesOf(const Downloads& listed) {
  std::vector<std::string> names;
  names.reserve(listed.releases.size());
  for (const triage::Release& release : listed.releases) names.push_back(release.version);
  return names;
}

Expected<Downloads> FetchSource(const triage::Source& source, const std::string& file,
                                const Path& folder, const Path& scratch) {
  DownloadRequest request = source.request;
  const Downloads listed =
      source.HasRanges()
          ? TRY(AskRegistries("list", request, source.versions_where, folder, scratch))
          : Downloads();
  if (!source.IsCommitRange()) request.versions = TRY(source.ChooseVersions(NamesOf(listed)));
  Downloads downloads = TRY(AskRegistries("fetch", request, file, folder, scratch));
  downloads.key = source.request.Key();
  downloads.notes.insert(downloads.notes.end(), listed.notes.begin(), listed.notes.end());
  return downloads;
}

void AddDownloads(const Downloads& downloads, std::map<std::string, client::Input>& inputs) {
  inputs[triage::kDownloadsIndex] = {.name = triage::kDownloadsIndex,
                                     .content = codec::Encode(downloads, 1)};
  for (const triage::DownloadedFile& file : downloads.AllFiles()) {
    inputs[file.InputName()] = {file.InputName(), TargetsCache() / "files" / file.sha256};
  }
}

}  // namespace

Expected<std::vector<client::Input>> InputsOfBundle(const Path& folder,
                                                    const triage::Bundle& bundle,
                                                    const Path& scratch) {
  const std::set<std::string> executables(bundle.executables.begin(), bundle.executables.end());
  std::vector<client::Input> inputs;
  for (const std::string& name : TRY(templates::ListTree(folder))) {
    std::error_code ignored;
    if (name == triage::kBundleFile ||
        !std::filesystem::is_regular_file(std::filesystem::symlink_status(folder / name, ignored)))
      continue;
    inputs.push_back(
        {.name = name, .path = folder / name, .executable = executables.contains(ValidUtf8(name))});
  }
  TRY(MakeFolders(scratch / "empty"));
  for (const std::string& name : bundle.folders) inputs.push_back({name, scratch / "empty"});
  return inputs;
}

Expected<TriageInputs> GatherTriage(const Path& file, const Path& scratch) {
  const Path folder = std::filesystem::absolute(file).parent_path();
  const templates::Node document = TRY(templates::ReadDocument(file, file));
  const triage::Source source = TRY(triage::FindSource(document, folder));
  const bool is_bundle = Exists(folder / triage::kBundleFile);
  const auto bundled =
      is_bundle ? TRY(triage::ReadDownloads(folder, source.request)) : std::nullopt;
  const bool fetches = source.NeedsDownloads() && !bundled;
  if (fetches) {  // A mistake should not have to wait for the downloads.
    const triage::Spec draft =
        TRY(triage::ParseSpec(document, folder, source, {.releases = {{"1"}}}));
    if (!draft.has_inline_poc && !is_bundle) TRY(templates::LocalInputs(file, {draft.poc}));
  }
  const Downloads downloads =
      fetches ? TRY(FetchSource(source, file, folder, scratch)) : bundled.value_or(Downloads());
  TriageInputs gathered{TRY(triage::ParseSpec(document, folder, source, downloads))};

  std::map<std::string, client::Input> inputs;
  if (is_bundle) {
    for (const client::Input& input :
         TRY(InputsOfBundle(folder, TRY(triage::ReadBundle(folder)), scratch))) {
      if (!fetches || !input.name.starts_with(".downloads/")) inputs[input.name] = input;
    }
  } else {
    Job named;
    AddNamedFiles(named, TRY(templates::LocalInputs(file, gathered.spec.Files())));
    for (const client::Input& input : named.inputs) inputs[input.name] = input;
  }
  if (fetches) AddDownloads(downloads, inputs);
  for (auto& entry : inputs) gathered.inputs.push_back(std::move(entry.second));
  return gathered;
}

Expected<std::vector<std::string>> ListReleases(const std::string& purl, const Path& scratch) {
  const DownloadRequest request{.kind = triage::SourceKind::kPackage, .purl = purl};
  std::vector<std::string> names =
      NamesOf(TRY(AskRegistries("list", request, purl, scratch, scratch)));
  triage::SortVersions(names, purl);
  return names;
}

}  // namespace blastcell::cli
