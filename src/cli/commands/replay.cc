#include "jobs/replay/replay.h"

#include "base/text.h"
#include "base/text_file.h"
#include "cli/jobs.h"
#include "report/terminal.h"

namespace blastcell::cli {
namespace {

// `given` is a report.json, the folder that holds one, or a job's id.
Expected<std::string> JobOf(const std::string& given) {
  if (!Exists(given) && given.starts_with("job_")) return given;
  const Path file =
      std::filesystem::is_directory(given) ? Path(given) / "report.json" : Path(given);
  const auto report = ReadFile(file, 256 << 20).and_then(NormalizeText).and_then(ParseJson);
  if (!report) return Fail(Fault::kBadInput, file, " is not a report: ", report.error().message);
  if (Text(*report, "job").empty()) return Fail(Fault::kBadInput, file, " names no job");
  return Text(*report, "job");
}

std::string Summary(const Json& report) {
  const Json& replay = Member(report, "replay");
  const auto lines = [&](const char* member, const char* sign) {
    std::string text;
    for (const std::string& line : Texts(replay, member))
      text += Cat("  ", sign, Printable(line), "\n");
    return text;
  };
  return Cat("Replay of ", Printable(Text(replay, "of")), ": ",
             Flag(replay, "same") ? "nothing differs\n" : "the results differ\n",
             lines("notes", ""), report::Block("Only before", lines("only_before", "- ")),
             report::Block("Only now", lines("only_now", "+ ")), report::ProblemsBlock(report));
}

Expected<int> Replay(Session& session, const std::string& given, JobFlags flags) {
  const std::string id = TRY(JobOf(given));
  client::Client* api = TRY(session.Api());
  const std::string path = "/v1/jobs/" + http::Escape(id);
  const auto job = api->Get(path);
  if (!job)
    return Within("a replay needs the server that still has the job and its inputs", job.error());
  const Json report = TRY(api->Get(path + "/report"));
  const Json options = TRY(replay::OptionsFor(*job, report));
  flags.require_kvm = flags.require_kvm || Flag(*job, "require_kvm");
  const auto outcomes = [](const Json& again) {
    return std::vector<std::string>{Flag(Member(again, "replay"), "same") ? "same" : "differs"};
  };
  return RunJobs(session, flags, {{"replay", Text(*job, "label"), options, {}, id}},
                 {Summary, {"same", "differs"}, outcomes});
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
