#include "jobs/reuse.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "engine/sandbox/lab.h"
#include "engine/templates/built_in.h"
#include "engine/templates/generations.h"
#include "engine/templates/inputs.h"
#include "engine/templates/records.h"
#include "engine/vmm/vmm.h"
#include "jobs/kind.h"
#include "jobs/record.h"
#include "jobs/stored_options.h"

namespace blastcell::jobs {
namespace {

std::string InstallationStamp(const sandbox::LabSettings& settings) {
  std::vector<Path> files = {OwnExecutable(), FindProgram("qemu-system-x86_64").value_or(Path()),
                             vmm::FindFirecracker(settings.firecracker).value_or(Path())};
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(Libexec(""), error), end; at != end;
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

struct RunKey {
  std::string kind;
  codec::Any options;
  // With other metadata, the job would not be found by what the caller gave it.
  std::map<std::string, std::string> metadata;
  bool require_kvm = false;
  std::string fingerprint;
  std::string inputs;
  std::map<std::string, std::string> generations;  // By template.
};
BOOST_DESCRIBE_STRUCT(RunKey, (),
                      (kind, options, metadata, require_kvm, fingerprint, inputs, generations))

Expected<std::vector<std::string>> TemplatesFor(const Kind& kind, const codec::Any& options,
                                                store::Store& store) {
  if (auto names = kind.templates(options)) return std::move(*names);
  std::vector<std::string> all;
  for (const auto& record : TRY(store::ReadAll<templates::TemplateRecord>(store))) {
    all.push_back(record.name);
  }
  return all;
}

bool IsConclusive(const Record& job) {
  return job.state == JobState::kDone && job.status == model::Completeness::kComplete &&
         job.verdict != kInconclusive && !(job.outcomes && job.outcomes->contains(kInconclusive)) &&
         !job.finished_early.value_or(false);
}

}  // namespace

std::string LabStamp(const sandbox::LabSettings& settings) {
  const std::string now = InstallationStamp(settings);
  static const std::string at_first = now;
  if (now != at_first) return "";
  return Sha256(Cat(now, " ", settings.accel, " ", static_cast<int>(settings.require_kvm)));
}

Expected<std::string> RunKeyOf(const Kind& kind, const model::Submission& submission,
                               const Path& inputs, store::Store& store) {
  RunKey key{.kind = kind.name,
             .metadata = submission.metadata,
             .require_kvm = submission.require_kvm.value_or(false),
             .fingerprint = submission.fingerprint.value_or("")};
  if (!submission.reuse && key.fingerprint.empty()) return "";
  key.options = WithSortedMembers(submission.options);
  key.inputs = TRY(templates::HashTree(inputs));
  for (const std::string& name : TRY(TemplatesFor(kind, submission.options, store))) {
    // A built-in template follows from the lab's stamp, and may not be baked yet.
    if (name.empty() || templates::IsBuiltIn(Lower(name))) continue;
    key.generations[Lower(name)] = templates::GenerationOf(store, name);
  }
  return Sha256(codec::Encode(key));
}

bool StillHolds(const Kind& kind, const Record& job, store::Store& store,
                const std::vector<std::string>& labs) {
  if (!IsConclusive(job) || kind.reaches_real_hosts(job.StoredOptions())) return false;
  if (!job.lab || job.lab->empty() || std::ranges::count(labs, *job.lab) == 0) return false;
  const auto is_current = [&](const std::string& id) { return templates::IsCurrent(store, id); };
  return job.generations && !job.generations->empty() &&
         std::ranges::all_of(*job.generations, is_current);
}

}  // namespace blastcell::jobs
