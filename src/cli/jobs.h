#pragma once
#include <functional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "model/envelope.h"
#include "server/client/transfer.h"

// The whole life of a job as a command sees it: upload, submit, progress, report, --out, --json,
// --fail-on, Ctrl-C (which cancels) and the exit status.
namespace blastcell::cli {

// GuestFlags, and --out, --clock, --fail-on, --priority, --meta and --detach.
struct JobFlags : GuestFlags {
  std::string out;
  std::string clock;
  std::vector<std::string> fail_on;
  int64_t priority = 0;
  std::vector<std::string> meta;
  bool detach = false;
  int64_t parallel = 0;  // At most so many of a batch at once; 0: no limit. Not declared here.

  void Declare(Command& command);
  void DeclareOut(Command& command, std::string help);  // Only --out.
  // Checks --clock and the network's flags, and sets the options for those that were given.
  Status AddTo(jobs::GuestOptions& options) const;
};

struct Job {
  std::string kind;
  std::string label;  // For people, such as the sample's file name; also its folder below --out.
  codec::Any options{"{}"};
  std::vector<client::Input> inputs;
  std::string inputs_from;  // In place of `inputs`: the id of an earlier job whose inputs to use.
  bool reuse = false;       // Whether an earlier job may stand in for it, if the server finds one.
  std::optional<Error> refusal;  // Why it cannot be sent, which its batch reports like any other.
};

// How a command shows one kind of report.
template <std::derived_from<model::Envelope> Report>
struct ReportView {
  // The text for a terminal, with all that came from a guest made Printable.
  std::function<std::string(const Report& report)> summary;
  // The words that --fail-on may name, and those that hold for one report. The report's `status`
  // ("incomplete", "failed") can always be named.
  std::vector<std::string> known_outcomes;
  std::function<std::vector<std::string>(const Report& report)> outcomes;
  bool json_lines = false;  // With --json, one line a report.
  // If set, --json prints these documents in place of the report.
  std::function<std::vector<codec::Any>(const Report& report)> lines;
};

// A ReportView without its type.
struct Presenter {
  struct Shown {
    model::Completeness status = model::Completeness::kComplete;
    std::vector<std::string> outcomes;
    std::string summary;                // Without --json.
    std::vector<codec::Any> documents;  // With it.
  };
  std::function<Expected<Shown>(const codec::Any& report)> show;
  std::vector<std::string> known_outcomes;
  bool json_lines = false;
};

Expected<int> RunBatch(Session& session, const JobFlags& flags, const std::vector<Job>& jobs,
                       const Presenter& presenter);

// Runs the jobs and shows their reports in order. One that is refused or fails does not stop the
// others, and the exit status is the highest of them all.
template <typename Report>
Expected<int> RunJobs(Session& session, const JobFlags& flags, const std::vector<Job>& jobs,
                      const ReportView<Report>& view) {
  const auto show = [&](const codec::Any& sent) -> Expected<Presenter::Shown> {
    const Report report = TRY(client::ReadReply<Report>(sent.json));
    Presenter::Shown shown{.status = report.status};
    if (view.outcomes) shown.outcomes = view.outcomes(report);
    if (!session.json()) {
      shown.summary = view.summary(report);
    } else {
      shown.documents = view.lines ? view.lines(report) : std::vector{sent};
    }
    return shown;
  };
  return RunBatch(session, flags, jobs, {show, view.known_outcomes, view.json_lines});
}

// Adds what templates::LocalInputs gives, and the list of the links in it.
void AddNamedFiles(Job& job, const std::vector<std::pair<std::string, Path>>& inputs);

}  // namespace blastcell::cli
