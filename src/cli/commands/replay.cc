#include "jobs/replay/replay.h"

#include "base/text.h"
#include "base/text_file.h"
#include "cli/jobs.h"
#include "cli/triage_inputs.h"
#include "report/terminal.h"
#include "server/api/all_kinds.h"

namespace blastcell::cli {
namespace {

struct JobReference {
  std::optional<std::string> job;
};
BOOST_DESCRIBE_STRUCT(JobReference, (), (job))

// `given` is a report.json, the folder that holds one, or a job's id.
Expected<std::string> JobOf(const std::string& given) {
  if (!Exists(given) && given.starts_with("job_")) return given;
  const Path file =
      std::filesystem::is_directory(given) ? Path(given) / "report.json" : Path(given);
  const auto report =
      ReadFile(file, 256 << 20).and_then(NormalizeText).and_then([](const std::string& text) {
        return codec::Decode<JobReference>(text, "the file", codec::Unknown::kSkip);
      });
  if (!report) return Fail(Fault::kBadInput, file, " is not a report: ", report.error().message);
  const std::string id = report->job.value_or("");
  if (id.empty()) return Fail(Fault::kBadInput, file, " names no job");
  return id;
}

std::string ReplaySummary(const model::Envelope& report) {
  // A replay that failed has compared nothing.
  if (!report.replay) return report::ProblemsBlock(report);
  const model::Comparison& replay = *report.replay;
  const auto lines = [](const std::vector<std::string>& facts, const char* sign) {
    std::string text;
    for (const std::string& fact : facts) text += Cat("  ", sign, Printable(fact), "\n");
    return text;
  };
  return Cat("Replay of ", Printable(replay.of), ": ",
             replay.same ? "nothing differs\n" : "the results differ\n", lines(replay.notes, ""),
             report::Block("Only before", lines(replay.only_before, "- ")),
             report::Block("Only now", lines(replay.only_now, "+ ")),
             report::ProblemsBlock(report));
}

// From a triage's evidence alone, on generations that are built anew.
Expected<Job> ReplayOfEvidence(const std::string& id, const Path& evidence, const Path& scratch) {
  const Path folder = evidence / triage::kBundleFolder;
  const triage::Bundle bundle = TRY(triage::ReadBundle(folder));
  const std::string report = TRY(ReadFile(evidence / "report.json", 256 << 20));
  model::Job gone;
  gone.id = id;
  gone.kind = "triage";
  gone.options = codec::AsAny(bundle.options);
  const replay::Options options = TRY(replay::OptionsFor(api::AllKinds(), gone, report));
  return Job{replay::kName, bundle.options.file, codec::AsAny(options),
             TRY(InputsOfBundle(folder, bundle, scratch))};
}

Expected<int> Replay(Session& session, const std::string& given, JobFlags flags) {
  const std::string id = TRY(JobOf(given));
  client::Client* api = TRY(session.Api());
  const std::string path = "/v1/jobs/" + http::Escape(id);
  const auto job = api->Get<model::Job>(path);
  const Path evidence =
      std::filesystem::is_directory(given) ? Path(given) : Path(given).parent_path();
  const TempFolder scratch = TRY(TempFolder::Create(std::filesystem::temp_directory_path()));
  Job again;
  if (job) {
    const auto report = TRY(api->Get<codec::Any>(path + "/report"));
    const replay::Options options = TRY(replay::OptionsFor(api::AllKinds(), *job, report.json));
    flags.require_kvm = flags.require_kvm || job->require_kvm.value_or(false);
    again = {replay::kName, job->label, codec::AsAny(options), {}, id};
  } else if (job.error().fault == Fault::kNotFound && Exists(given) &&
             Exists(evidence / triage::kBundleFolder / triage::kBundleFile)) {
    again = TRY(ReplayOfEvidence(id, evidence, scratch.path()));
  } else {
    return Within("a replay needs the server that still has the job and its inputs", job.error());
  }
  const auto outcomes = [](const model::Envelope& report) {
    return std::vector<std::string>{report.replay && report.replay->same ? "same" : "differs"};
  };
  return RunJobs(session, flags, {again},
                 ReportView<model::Envelope>{ReplaySummary, {"same", "differs"}, outcomes});
}

}  // namespace

void AddReplayCommand(Command& root) {
  Command& command = root.Add("replay", "Run a job again on its recorded generation, and compare");
  auto& report = command.Keep<std::string>();
  auto& flags = command.Keep<JobFlags>();
  command.Option("REPORT", &report, "A report.json, its folder, or a job's id").Required();
  flags.DeclareOut(command, "Where to write the new report and evidence");
  command.Option("--fail-on", &flags.fail_on, "Exit with 1 on: differs, same, incomplete")
      .Shown("LIST");
  command.Option("--detach", &flags.detach, "Print the job's id and return");
  command.Option("--require-kvm", &flags.require_kvm, "Refuse to run without hardware isolation");
  command.Run([&](Session& session) { return Replay(session, report, flags); });
}

}  // namespace blastcell::cli
