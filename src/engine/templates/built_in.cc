#include "engine/templates/built_in.h"

#include <algorithm>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "engine/templates/base.h"
#include "engine/templates/downloads.h"
#include "engine/templates/inputs.h"

namespace blastcell::templates {
namespace {

Path FileOf(const std::string& name) { return Libexec("templates") / (name + ".toml"); }

}  // namespace

const std::vector<std::string>& BuiltInNames() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> found = {kBase};
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(Libexec("templates"), ignored)) {
      if (entry.path().extension() == ".toml") found.push_back(entry.path().stem());
    }
    std::sort(found.begin() + 1, found.end());
    return found;
  }();
  return names;
}

bool IsBuiltIn(const std::string& name) { return std::ranges::count(BuiltInNames(), name) > 0; }

Expected<Recipe> BuiltInRecipe(const std::string& name) {
  const Node document = TRY(ReadDocument(FileOf(name), name + ".toml"));
  Recipe recipe = TRY(ParseRecipe(document));
  if (recipe.name != name) return Fail(Fault::kLab, FileOf(name), " has another `name`");
  recipe.folder = Libexec("templates");
  return recipe;
}

Expected<std::string> BuiltInDescription(const std::string& name) {
  if (name == kBase) return "Plain Debian 12, for sandboxes and as the start of other templates.";
  return TRY(BuiltInRecipe(name)).description;
}

Expected<std::string> BuiltInStamp(const std::string& name) {
  std::vector<Path> parts = {Libexec("blastcell-agent"), Libexec("template-tools/make-root")};
  if (name != kBase) {
    const Recipe recipe = TRY(BuiltInRecipe(name));
    parts = {FileOf(name)};
    for (const Line& file : recipe.Files()) parts.push_back(TRY(FindInput(recipe.folder, file)));
  }
  Hasher hasher;
  hasher.Add(Join(WarmUpCommands(), "\n"));
  for (const Path& part : parts) hasher.Add(TRY(HashTree(part)));
  return hasher.Finish();
}

Expected<std::vector<Path>> Fetch(const Recipe& recipe, const Progress& progress, Renew renew) {
  const std::string& parent = recipe.parent.text;
  std::vector<Path> parts = TRY(IsBuiltIn(parent) ? FetchBuiltIn(parent, progress, renew)
                                                  : FetchBuiltIn(kBase, progress));
  if (recipe.kernel && !recipe.HasKernelFile()) {
    const auto kernel = DebianKernel(recipe.kernel.text, progress, renew);
    if (!kernel) return Within(recipe.kernel.where, kernel.error());
    parts.push_back(*kernel);
  }
  for (const std::vector<Line>& group : recipe.packages) {
    const auto debs = DebianPackages(TextsOf(group), progress, renew);
    if (!debs) return Within(group[0].where, debs.error());
    parts.push_back(*debs);
  }
  for (const auto* tools : {&recipe.before_copies, &recipe.before_setup}) {
    for (const ToolStep& tool : *tools) {
      if (!tool.packages.empty())
        parts.push_back(TRY(DebianPackages(tool.packages, progress, renew)));
    }
  }
  return parts;
}

Expected<std::vector<Path>> FetchBuiltIn(const std::string& name, const Progress& progress,
                                         Renew renew) {
  if (name != kBase) {
    const Recipe recipe = TRY(BuiltInRecipe(name));
    return Fetch(recipe, progress, renew);
  }
  const Path kernel = TRY(DebianKernel(kBaseKernel, progress, renew));
  const Path root = TRY(BaseRoot(progress, renew));
  return std::vector{kernel, root};
}

}  // namespace blastcell::templates
