#include "cli/triage_inputs.h"

#include <map>

#include "base/text.h"
#include "cli/jobs.h"
#include "cli/output.h"
#include "codec/codec.h"
#include "engine/templates/inputs.h"
#include "fetch/targets.h"

namespace blastcell::cli {
namespace {

using triage::Downloads;

void AddDownloads(const Downloads& downloads, std::map<std::string, client::Input>& inputs) {
  inputs[triage::kDownloadsIndex] = {.name = triage::kDownloadsIndex,
                                     .content = codec::Encode(downloads, 1)};
  for (const triage::DownloadedFile& file : downloads.AllFiles()) {
    inputs[file.InputName()] = {file.InputName(), fetch::CachedPath(file)};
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
  const fetch::TargetFetcher fetcher{folder, scratch, kNever, Say};
  const Downloads downloads =
      fetches ? TRY(fetcher.Fetch(source, file)) : bundled.value_or(Downloads());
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

}  // namespace blastcell::cli
