#include "fetch/packages.h"

#include "base/text.h"
#include "fetch/tool.h"

namespace blastcell::fetch {
namespace {

Expected<Package> PackageIn(const Path& folder) {
  if (const auto why = ReadFile(Cat(folder.native(), ".error"))) {
    return Fail(Fault::kBadInput, Printable(*why));
  }
  Package package;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    (entry.is_directory() ? package.dependencies : package.file) = entry.path();
  }
  return package;
}

}  // namespace

Expected<std::vector<Expected<Package>>> FetchPackages(const std::vector<std::string>& purls,
                                                       const Path& scratch, Deadline deadline,
                                                       const Progress& progress) {
  std::vector<std::string> arguments = {scratch};
  arguments.insert(arguments.end(), purls.begin(), purls.end());
  TRY(RunTool(Tool("fetch.py", arguments), deadline, progress));
  std::vector<Expected<Package>> packages;
  packages.reserve(purls.size());
  for (size_t n = 0; n < purls.size(); ++n) packages.push_back(PackageIn(scratch / Cat(n)));
  return packages;
}

}  // namespace blastcell::fetch
