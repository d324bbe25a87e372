#include "jobs/standin_parts.h"

#include "base/hash.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "engine/templates/cache.h"
#include "engine/templates/inputs.h"

namespace blastcell::jobs {
namespace {

struct Recipe {
  std::string name;
  std::vector<std::string> inputs;  // Besides the part's own script, and relative to it.
  bool compiles = false;
};

Recipe RecipeFor(Part part, const std::string& target) {
  switch (part) {
    case Part::kTools:
      return {"tools"};
    case Part::kKernel:
      if (!Exists(Libexec("firmware/standin") / "configs" / target))
        return {"kernel", {"module-lists"}};
      return {"kernel", {"configs/router", "configs/" + target}, true};
    case Part::kSystem:
      return {"system", {"../sources", "make-tools.sh", "no_tracer.cc"}, true};
    case Part::kAbi:
      return {"abi", {"nvram.c", "syscalls"}, true};
    case Part::kEmulators:
      return {"emulators"};
    case Part::kMusl:
      return {"musl", {"libc.sh"}, true};
    case Part::kUclibc:
      return {"uclibc", {"libc.sh"}, true};
    default:
      return {"sample"};
  }
}

}  // namespace

Expected<Path> FetchPart(Part part, const std::string& target, const Progress& progress) {
  const Recipe recipe = RecipeFor(part, target);
  const Path scripts = Libexec("firmware/standin");
  const std::string script = Cat("make-", recipe.name, ".sh");
  std::string hashes = TRY(templates::HashTree(scripts / script));
  for (const std::string& input : recipe.inputs)
    hashes += TRY(templates::HashTree(scripts / input));
  const Path cache = CacheFolder() / "standins";
  const std::string name = Cat(recipe.name, "-", target);
  const Path folder = cache / Cat(name, "-", Sha256(hashes).substr(0, 16));
  if (Exists(folder)) return folder;

  Path tools;
  if (recipe.compiles) tools = TRY(FetchPart(Part::kTools, target, progress));
  const auto fill = [&](const Path& draft, const Fd& lock) -> Status {
    const auto made = RunTool(
        {.argv = {"bash", scripts / script, target, draft, tools}, .fds = {-1, -1, -1, lock.get()}},
        After(3h), [&](std::string_view line) { progress(Cat("  ", line)); });
    if (!made) return Within(Cat("cannot make the stand-in's ", recipe.name), made.error());
    return {};
  };
  TRY(templates::MakeOnce(folder, cache / (name + ".lock"),
                          Cat("making the stand-in's ", recipe.name, " for ", target, " (once)"),
                          progress, fill));
  return folder;
}

}  // namespace blastcell::jobs
