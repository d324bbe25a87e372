#include "jobs/reuse.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/hash.h"
#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/templates/built_in.h"
#include "engine/templates/generations.h"
#include "engine/templates/inputs.h"
#include "engine/vmm/vmm.h"

namespace blastcell::jobs {
namespace {

namespace fs = std::filesystem;

std::string InstallationStamp(const sandbox::LabSettings& settings) {
  std::vector<Path> files = {OwnExecutable(), FindProgram("qemu-system-x86_64").value_or(Path()),
                             vmm::FindFirecracker(settings.firecracker).value_or(Path())};
  std::error_code error;
  for (fs::recursive_directory_iterator at(Libexec(""), error), end; at != end;
       at.increment(error)) {
    files.push_back(at->path());
  }
  std::ranges::sort(files);
  Hasher hasher;
  for (const Path& file : files) {
    struct stat info {};
    if (stat(file.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) continue;
    hasher.Add(
        Cat(file, '\0', info.st_size, " ", info.st_ctim.tv_sec, ".", info.st_ctim.tv_nsec, "\n"));
  }
  return hasher.Finish();
}

// The same for any order of an object's members.
std::string Canonical(const Json& value) { return Dump(Json(nlohmann::json(value))); }

// A built-in template follows from the lab's stamp, and may not be baked yet.
Expected<Json> GenerationsFor(const Kind& kind, const Json& options, store::Store& store) {
  std::vector<std::string> names;
  if (kind.templates) {
    names = kind.templates(options);
  } else {
    for (const Json& record : TRY(store.List("template", {})))
      names.push_back(Text(record, "name"));
  }
  Json generations = Json::object();
  for (const std::string& name : names) {
    if (name.empty() || templates::IsBuiltIn(Lower(name))) continue;
    generations[Lower(name)] = templates::GenerationOf(store, name);
  }
  return generations;
}

bool StillHolds(const Json& job, store::Store& store, const std::vector<std::string>& labs) {
  const std::vector<std::string> generations = Texts(job, "generations");
  const auto is_current = [&](const std::string& id) { return templates::IsCurrent(store, id); };
  return Text(job, "state") == "done" && Text(job, "status") == "complete" &&
         Text(job, "verdict") != "inconclusive" &&
         !Member(job, "outcomes").contains("inconclusive") && !Flag(job, "finished_early") &&
         Texts(Member(job, "options"), "allow").empty() &&  // Real hosts change.
         !Text(job, "lab").empty() && std::ranges::count(labs, Text(job, "lab")) > 0 &&
         !generations.empty() && std::ranges::all_of(generations, is_current);
}

}  // namespace

std::string LabStamp(const sandbox::LabSettings& settings) {
  const std::string now = InstallationStamp(settings);
  static const std::string at_first = now;
  if (now != at_first) return "";
  return Sha256(Cat(now, " ", settings.accel, " ", static_cast<int>(settings.require_kvm)));
}

Expected<std::string> RunKeyOf(const Kind& kind, const Json& request, const Path& inputs,
                               store::Store& store) {
  if (!Flag(request, "reuse") && Text(request, "fingerprint").empty()) return "";
  const auto object = [&](const char* name) {
    return Member(request, name).is_null() ? Json::object() : request[name];
  };
  const std::string content = TRY(templates::HashTree(inputs));
  const Json generations = TRY(GenerationsFor(kind, object("options"), store));
  // With other metadata, the job would not be found by what the caller gave it.
  return Sha256(Canonical({{"kind", kind.name},
                           {"options", object("options")},
                           {"metadata", object("metadata")},
                           {"require_kvm", Flag(request, "require_kvm")},
                           {"fingerprint", Text(request, "fingerprint")},
                           {"inputs", content},
                           {"generations", generations}}));
}

Expected<Json> FindTwin(Runner& runner, store::Store& store, const Json& request,
                        const std::string& run_key, const std::vector<std::string>& labs) {
  if (run_key.empty()) return Json();
  const store::Query same_run{
      .field = "run_key", .value = run_key, .newest_first = true, .limit = 100};
  for (Json& twin : TRY(runner.List(same_run))) {
    if (!twin.contains("finished_at")) {
      // Its owner may cancel it, or end it early.
      if (Text(twin, "owner") != Text(request, "owner")) continue;
      if (!TRY(runner.Share(Text(twin, "id"), Text(request, "group")))) {
        twin = runner.Describe(Text(twin, "id")).value_or(Json());
        if (!StillHolds(twin, store, labs)) continue;
      }
    } else if (!StillHolds(twin, store, labs)) {
      continue;
    }
    twin["reused"] = true;
    return std::move(twin);
  }
  return Json();
}

}  // namespace blastcell::jobs
