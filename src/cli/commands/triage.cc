#include <fcntl.h>

#include "cli/jobs.h"
#include "engine/templates/built_in.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/options.h"
#include "jobs/triage/output/present.h"
#include "jobs/triage/prepared_version.h"

namespace blastcell::cli {
namespace {

struct TriageFlags {
  std::vector<std::string> words;
  int64_t attempts = 0;
  bool bisect = false;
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

Expected<triage::Spec> ReadTriageSpec(const std::string& file) {
  const templates::Node document = TRY(templates::ReadDocument(file, file));
  return triage::ParseSpec(document, std::filesystem::absolute(file).parent_path());
}

Expected<int> WriteStarterFile(Session& session, const std::string& file) {
  if (Exists(file)) return Fail(Fault::kBadInput, file, " exists already");
  const Fd made = TRY(OpenFile(file, O_WRONLY | O_CREAT | O_EXCL, 0644));
  TRY(WriteAll(made.get(), triage::StarterFile()));
  session.json() ? PrintJson(StarterWritten{file}) : Print(Cat("wrote ", file, "\n"));
  return kExitOk;
}

Expected<int> FetchForTriage(Session& session, const std::string& file) {
  const triage::Spec spec = TRY(ReadTriageSpec(file));
  for (const triage::VersionSpec& each : spec.versions) {
    TRY(templates::Fetch(triage::WithBacktraces(each.target), Say));
  }
  if (templates::IsBuiltIn(spec.peer)) TRY(templates::FetchBuiltIn(spec.peer, Say));
  if (session.json()) PrintJson(TriageFetched{file});
  return kExitOk;
}

Expected<int> RunTriageCommand(Session& session, const TriageFlags& flags) {
  const std::vector<std::string>& words = flags.words;
  if (words[0] == "init" && words.size() <= 2)
    return WriteStarterFile(session, words.size() == 2 ? words[1] : "triage.toml");
  if (words[0] == "fetch" && words.size() == 2) return FetchForTriage(session, words[1]);
  if (words.size() != 1)
    return Fail(Fault::kBadInput, "give one triage file, `init [FILE]` or `fetch FILE`");

  const triage::Spec spec = TRY(ReadTriageSpec(words[0]));
  const auto inputs = TRY(templates::LocalInputs(words[0], spec.Files()));
  triage::Options options;
  TRY(flags.job.AddTo(options));
  options.file = Path(words[0]).filename();
  options.bisect = flags.bisect;
  if (flags.attempts > 0) options.attempts = flags.attempts;
  Job job{.kind = "triage", .label = spec.id, .options = codec::AsAny(options)};
  AddNamedFiles(job, inputs);
  return RunJobs(session, flags.job, {std::move(job)},
                 ReportView<triage::Report>{triage::TerminalSummary,
                                            {"reproduced", "not_reproduced", "inconclusive"},
                                            triage::Outcomes});
}

}  // namespace

void AddTriageCommand(Command& root) {
  Command& command = root.Add("triage", "Run a PoC against versions: hit rate, range and evidence");
  auto& flags = command.Keep<TriageFlags>();
  command
      .Option("FILE", &flags.words,
              "The triage file. `init [FILE]` writes a commented one; `fetch FILE` downloads its "
              "packages")
      .Required();
  command.Option("--attempts", &flags.attempts, "For each version; default: as the file says")
      .Shown("N")
      .Range(1, triage::kMaxAttempts);
  command.Option("--bisect", &flags.bisect,
                 "Look for the boundaries instead of testing every version");
  flags.job.Declare(command);
  command.Run([&flags](Session& session) { return RunTriageCommand(session, flags); });
}

}  // namespace blastcell::cli
