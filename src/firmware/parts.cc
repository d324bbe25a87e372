#include "firmware/parts.h"

#include "base/hash.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "templates/inputs.h"

namespace blastcell::firmware {
namespace {

struct Recipe {
  std::string name;
  std::vector<std::string> inputs;  // Relative to the scripts.
  bool compiles = false;
};

Recipe RecipeFor(Part part, const std::string& target) {
  switch (part) {
    case Part::kTools:
      return {"tools", {"make-tools.sh"}};
    case Part::kKernel:
      if (!Exists(Libexec("firmware/standin") / "configs" / target))
        return {"kernel", {"module-lists"}};
      return {"kernel", {"configs/router", "configs/" + target}, true};
    case Part::kSystem:
      return {"system", {"../sources", "make-system.sh", "make-tools.sh", "no_tracer.cc"}, true};
    case Part::kAbi:
      return {"abi", {"make-abi.sh", "nvram.c", "syscalls"}, true};
    case Part::kEmulators:
      return {"emulators", {"make-emulators.sh"}};
    default:
      return {"sample", {"make-sample.sh"}};
  }
}

}  // namespace

Expected<Path> FetchPart(Part part, const std::string& target, const Progress& progress) {
  const Recipe recipe = RecipeFor(part, target);
  const Path scripts = Libexec("firmware/standin");
  std::string hashes;
  for (const std::string& input : recipe.inputs)
    hashes += TRY(templates::HashTree(scripts / input));
  const Path cache = CacheFolder() / "standins";
  const std::string name = Cat(recipe.name, "-", target);
  const Path folder = cache / Cat(name, "-", Sha256(hashes).substr(0, 16));
  if (Exists(folder)) return folder;

  Path tools;
  if (recipe.compiles) tools = TRY(FetchPart(Part::kTools, target, progress));
  progress(Cat("making the stand-in's ", recipe.name, " for ", target, " (once)"));
  TRY(MakeFolders(cache));
  const Fd lock = TRY(LockFile(cache / (name + ".lock")));
  if (Exists(folder)) return folder;
  const Path drafts = cache / (name + ".drafts");
  RemoveTree(drafts);
  TRY(MakeFolders(drafts));
  TempFolder draft = TRY(TempFolder::Create(drafts));
  // The script inherits the lock, so that it has ended before anyone clears its folder.
  const auto made = RunTool(
      {.argv = {"bash", scripts / Cat("make-", recipe.name, ".sh"), target, draft.path(), tools},
       .fds = {-1, -1, -1, lock.get()}},
      After(3h), [&](std::string_view line) { progress(Cat("  ", line)); });
  if (!made) return Within(Cat("cannot make the stand-in's ", recipe.name), made.error());
  TRY(draft.MoveTo(folder));
  return folder;
}

}  // namespace blastcell::firmware
