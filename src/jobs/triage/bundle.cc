#include "jobs/triage/bundle.h"

#include "base/relative_name.h"
#include "base/text.h"
#include "codec/codec.h"
#include "engine/templates/inputs.h"

namespace blastcell::triage {

Status WriteBundle(const Options& options, const Path& inputs, const Path& target) {
  Bundle bundle{options};
  bundle.options.allow.clear();
  TRY(MakeFolders(target));
  std::string earlier;  // A copy of "." may hold earlier evidence, which would nest for ever.
  for (const std::string& name : TRY(templates::ListTree(inputs))) {
    if (name == kBundleFile || (!earlier.empty() && name.starts_with(earlier))) continue;
    if (!std::filesystem::is_directory(inputs / name)) {
      TRY(LinkOrCopy(inputs / name, target / name));
      if (templates::IsExecutable(inputs / name)) bundle.executables.push_back(ValidUtf8(name));
    } else if (Exists(inputs / name / kBundleFile)) {
      earlier = name + '/';
    } else if (std::filesystem::is_empty(inputs / name)) {
      TRY(MakeFolders(target / name));
      bundle.folders.push_back(ValidUtf8(name));
    }
  }
  return WriteFile(target / kBundleFile, codec::Encode(bundle, 2) + '\n');
}

Expected<Bundle> ReadBundle(const Path& folder) {
  const std::string text = TRY(ReadFile(folder / kBundleFile));
  Bundle bundle = TRY(codec::Decode<Bundle>(text, folder / kBundleFile));
  bundle.options.allow.clear();
  for (const std::string& name : bundle.folders) TRY(CheckRelativeName(name));
  return bundle;
}

std::string RerunCommand(const Options& options) {
  const auto path = [](const std::string& name) {
    return ShellQuote(Cat(kBundleFolder, '/', name));
  };
  return Cat("blastcell triage ", path(options.file), options.bisect ? " --bisect" : "",
             options.attempts ? Cat(" --attempts ", *options.attempts) : "",
             options.patch ? " --patch " + path(*options.patch) : "");
}

}  // namespace blastcell::triage
