#pragma once
#include <functional>
#include <string>
#include <vector>

#include "base/json.h"
#include "cli/flags.h"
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
};

struct Job {
  std::string kind;
  std::string label;  // For people, such as the sample's file name; also its folder below --out.
  // `clock`, `network`, `allow` and `net_profile` are set here if their options were given.
  Json options = Json::object();
  std::vector<client::Input> inputs;
  std::string inputs_from;  // In place of `inputs`: the id of an earlier job whose inputs to use.
  bool reuse = false;       // Whether an earlier job may stand in for it, if the server finds one.
  std::optional<Error> refusal;  // Why it cannot be sent, which its batch reports like any other.
};

struct ReportView {
  // The text for a terminal, with all that came from a guest made Printable.
  std::function<std::string(const Json& report)> summary;
  // The words that --fail-on may name, and those that hold for one report. The report's `status`
  // ("incomplete", "failed") can always be named.
  std::vector<std::string> known_outcomes;
  std::function<std::vector<std::string>(const Json& report)> outcomes;
  bool json_lines = false;                                     // With --json, one line a report.
  std::function<std::vector<Json>(const Json& report)> lines;  // If set, those lines in its place.
};

// Runs the jobs and shows their reports in order. One that is refused or fails does not stop the
// others, and the exit status is the highest of them all.
Expected<int> RunJobs(Session& session, const JobFlags& flags, std::vector<Job> jobs,
                      const ReportView& view);

// Shows a job's progress until it ends, also across a restart of the server. Returns its record.
Expected<Json> FollowJob(client::Client& api, const std::string& id, const Progress& progress);
Status CheckDone(const Json& record);  // The error of an ended job that has no report.

}  // namespace blastcell::cli
