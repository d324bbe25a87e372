#include <fcntl.h>

#include "base/text.h"
#include "cli/jobs.h"
#include "cli/triage_inputs.h"
#include "engine/templates/built_in.h"
#include "engine/templates/inputs.h"
#include "fetch/targets.h"
#include "fetch/tool.h"
#include "jobs/triage/judge/version_names.h"
#include "jobs/triage/label.h"
#include "jobs/triage/options.h"
#include "jobs/triage/output/present.h"
#include "jobs/triage/prepared_version.h"

namespace blastcell::cli {
namespace {

struct TriageFlags {
  std::vector<std::string> words;
  int64_t attempts = 0;
  bool bisect = false;
  std::string patch;
  std::string purl;
  std::string versions;
  JobFlags job;
};

// What `init` and `fetch` print with --json.
struct StarterWritten {
  std::string file;
};
BOOST_DESCRIBE_STRUCT(StarterWritten, (), (file))

struct TriageFetched {
  std::string fetched;
};
BOOST_DESCRIBE_STRUCT(TriageFetched, (), (fetched))

constexpr size_t kUsualReleases = 10;

Expected<int> WriteStarterFile(Session& session, const std::string& file, std::string_view text) {
  if (Exists(file)) {
    return Fail(Fault::kBadInput, file, " exists already",
                file.ends_with(".toml") ? "" : "; if it is a PoC, add --purl");
  }
  const Fd made = TRY(OpenFile(file, O_WRONLY | O_CREAT | O_EXCL, 0644));
  TRY(WriteAll(made.get(), text));
  session.json() ? PrintJson(StarterWritten{file}) : Print(Cat("wrote ", file, "\n"));
  return kExitOk;
}

// From the reported version on, or else the latest releases.
Expected<std::string> UsualVersions(const std::string& purl, const std::string& reported,
                                    const Path& scratch) {
  if (!reported.empty()) return ">=" + reported;
  std::vector<std::string> names =
      TRY((fetch::TargetFetcher{scratch, scratch, kNever, Say}.ListReleases(purl)));
  std::erase_if(names, [&](const std::string& name) {
    return !triage::IsVersionName(name) || !triage::IsNumbered(name) ||
           triage::IsPreRelease(name, purl);
  });
  if (names.empty()) return Fail(Fault::kBadInput, purl, " has no release; give --versions");
  return ">=" + names[names.size() - std::min(names.size(), kUsualReleases)];
}

Expected<int> WriteFileForPoc(Session& session, const TriageFlags& flags, const Path& scratch) {
  const Path poc = flags.words[1];
  const Path file = flags.job.out.empty() ? "triage.toml" : flags.job.out;
  if (!Exists(poc)) return Fail(Fault::kBadInput, poc, " does not exist");
  const size_t at = flags.purl.find('@', flags.purl.rfind('/'));
  const std::string purl = TRY(triage::ParsePurl({flags.purl.substr(0, at), "--purl"}));
  const std::string reported = at == std::string::npos ? "" : flags.purl.substr(at + 1);
  const std::string versions =
      flags.versions.empty() ? TRY(UsualVersions(purl, reported, scratch)) : flags.versions;
  const ToolResult done = TRY(RunToolForStatus(
      fetch::Tool("starter.py", {poc, purl, versions, file, scratch / "file"}), After(1min), Say));
  if (done.status != 0) return Fail(Fault::kBadInput, poc, ": ", done.LastLines());
  return WriteStarterFile(session, file, TRY(ReadFile(scratch / "file")));
}

Status SaveBundle(const triage::Options& options, const std::vector<client::Input>& inputs,
                  const Path& folder, const Path& scratch) {
  namespace fs = std::filesystem;
  if (std::error_code error; Exists(folder) && !fs::is_empty(folder, error))
    return Fail(Fault::kBadInput, "--out: ", folder, " is not empty");
  const Path staged = scratch / "inputs";
  for (const client::Input& input : inputs) {
    const Path target = staged / input.name;
    TRY(MakeFolders(target.parent_path()));
    std::error_code error;
    if (input.content) {
      TRY(WriteFile(target, *input.content));
    } else {
      fs::copy(input.path, target,
               fs::copy_options::recursive | fs::copy_options::overwrite_existing, error);
    }
    if (input.executable && !error)
      fs::permissions(target, fs::perms::owner_exec, fs::perm_options::add, error);
    if (error) return FailWithCode(error.value(), Cat("cannot copy ", input.path));
  }
  TRY(MakePrivateFolders(folder));
  return triage::WriteBundle(options, staged, folder);
}

Expected<int> FetchForTriage(Session& session, const TriageFlags& flags, const Path& scratch) {
  const Path file = flags.words[1];
  const auto [spec, inputs] = TRY(GatherTriage(file, scratch));
  if (!flags.job.out.empty()) {
    triage::Options options;
    options.file = file.filename();
    TRY(SaveBundle(options, inputs, flags.job.out, scratch));
  } else {
    for (const triage::VersionSpec& each : spec.versions) {
      TRY(templates::Fetch(triage::WithBacktraces(each.target), Say));
    }
    if (!spec.peer.empty()) TRY(templates::Fetch(TRY(triage::PeerRecipe(spec)), Say));
  }
  if (session.json()) PrintJson(TriageFetched{file});
  return kExitOk;
}

// For --fail-on.
std::vector<std::string> OutcomesWithPatch(const triage::Report& report) {
  std::vector<std::string> outcomes = triage::Outcomes(report);
  if (report.patch && report.patch->result != triage::PatchResult::kFixes)
    outcomes.emplace_back("not_fixed");
  return outcomes;
}

Expected<int> RunTriageFile(Session& session, const TriageFlags& flags, const Path& scratch) {
  const Path file = flags.words[0];
  triage::Options options;
  TRY(flags.job.AddTo(options));
  if (!flags.patch.empty() && !std::filesystem::is_regular_file(flags.patch))
    return Fail(Fault::kBadInput, "--patch: ", flags.patch, " is not a file");
  TriageInputs gathered = TRY(GatherTriage(file, scratch));
  options.file = file.filename();
  options.bisect = flags.bisect;
  if (flags.attempts > 0) options.attempts = flags.attempts;
  if (!flags.patch.empty()) {
    options.patch = ".patch/" + ValidUtf8(Path(flags.patch).filename().native());
    std::erase_if(gathered.inputs,
                  [](const client::Input& input) { return input.name.starts_with(".patch/"); });
    gathered.inputs.push_back({*options.patch, flags.patch});
  }
  return RunJobs(
      session, flags.job, {{"triage", gathered.spec.id, codec::AsAny(options), gathered.inputs}},
      ReportView<triage::Report>{triage::TerminalSummary,
                                 {"reproduced", "not_reproduced", "inconclusive", "not_fixed"},
                                 OutcomesWithPatch});
}

Expected<int> RunTriageCommand(Session& session, const TriageFlags& flags) {
  const std::vector<std::string>& words = flags.words;
  const TempFolder scratch = TRY(TempFolder::Create(std::filesystem::temp_directory_path()));
  if (!flags.purl.empty() || !flags.versions.empty()) {
    if (words[0] == "init" && words.size() == 2 && !flags.purl.empty())
      return WriteFileForPoc(session, flags, scratch.path());
    return Fail(Fault::kBadInput, "--purl and --versions are for `init POC --purl PURL`");
  }
  if (words[0] == "init" && words.size() <= 2) {
    return WriteStarterFile(session, words.size() == 2 ? words[1] : "triage.toml",
                            triage::StarterFile());
  }
  if (words[0] == "fetch" && words.size() == 2)
    return FetchForTriage(session, flags, scratch.path());
  if (words.size() == 1) return RunTriageFile(session, flags, scratch.path());
  return Fail(Fault::kBadInput,
              "give one triage file, `init POC --purl PURL`, `init [FILE]` or `fetch FILE`");
}

}  // namespace

void AddTriageCommand(Command& root) {
  Command& command = root.Add("triage", "Run a PoC against versions: hit rate, range and evidence");
  auto& flags = command.Keep<TriageFlags>();
  command
      .Option("FILE", &flags.words,
              "The triage file. `init POC --purl PURL` writes one, and `init [FILE]` a commented "
              "example; `fetch FILE` downloads what one needs")
      .Required();
  command.Option("--attempts", &flags.attempts, "For each version; default: as the file says")
      .Shown("N")
      .Range(1, triage::kMaxAttempts);
  command.Option("--bisect", &flags.bisect,
                 "Look for the boundaries instead of testing every version");
  command.Option("--patch", &flags.patch, "Try this unified diff as a fix").Shown("FILE");
  command.Option("--purl", &flags.purl, "For init: the product, such as pkg:pypi/jinja2@3.1.2")
      .Shown("PURL");
  command.Option("--versions", &flags.versions, "For init: a range such as '>=2.1,<3.1', or a list")
      .Shown("RANGE");
  flags.job.Declare(command);
  command.Run([&flags](Session& session) { return RunTriageCommand(session, flags); });
}

}  // namespace blastcell::cli
