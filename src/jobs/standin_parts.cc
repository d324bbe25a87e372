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
  std::vector<Part> needs;          // The script gets their folders, for the same target.
};

Recipe RecipeFor(Part part, const std::string& target) {
  const std::vector<Part> compiler = {Part::kTools};
  const bool is_in_debian = !Exists(Libexec("firmware/standin") / "configs" / target);
  switch (part) {
    case Part::kTools:
      return {"tools"};
    case Part::kKernel:
      if (is_in_debian) return {"kernel", {"module-lists"}};
      return {"kernel", {"configs/router", "configs/" + target}, compiler};
    case Part::kSystem:
      return {"system",
              {"../sources", "make-tools.sh", "make-tls.sh", "make-toolbox.sh", "no_tracer.cc",
               "target.cc"},
              {Part::kTools, Part::kTls, Part::kToolbox}};
    case Part::kTls:
      return {"tls", {}, compiler};
    case Part::kToolbox:
      return {"toolbox", {}, compiler};
    case Part::kUnblob:
      return {"unblob", {"unblob.txt"}};
    case Part::kAbi:
      return {"abi", {"nvram.c", "syscalls"}, compiler};
    case Part::kEmulators:
      return {"emulators"};
    case Part::kMusl:
      return {"musl", {"libc.sh"}, compiler};
    case Part::kUclibc:
      return {"uclibc", {"libc.sh"}, compiler};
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

  std::vector<std::string> needed;
  needed.reserve(recipe.needs.size());
  for (const Part other : recipe.needs) needed.push_back(TRY(FetchPart(other, target, progress)));
  const auto fill = [&](const Path& draft, const Fd& lock) -> Status {
    ProcessSpec spec = {.argv = {"bash", scripts / script, target, draft},
                        .fds = {-1, -1, -1, lock.get()}};
    spec.argv.insert(spec.argv.end(), needed.begin(), needed.end());
    const auto made =
        RunTool(spec, After(3h), [&](std::string_view line) { progress(Cat("  ", line)); });
    if (!made) return Within(Cat("cannot make the stand-in's ", recipe.name), made.error());
    return {};
  };
  TRY(templates::MakeOnce(folder, cache / (name + ".lock"),
                          Cat("making the stand-in's ", recipe.name, " for ", target, " (once)"),
                          progress, fill));
  return folder;
}

}  // namespace blastcell::jobs
