#include "cli/jobs.h"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "server/client/out_folder.h"
#include "server/http/faults.h"

namespace blastcell::cli {
namespace {

constexpr int kMaxReconnects = 20;

Expected<std::set<std::string>> FailOnWords(const JobFlags& flags, const ReportView& view) {
  std::vector<std::string> known = view.known_outcomes;
  known.insert(known.end(), {"incomplete", "failed"});
  std::set<std::string> words;
  for (const std::string& list : flags.fail_on) {
    for (const std::string& part : Split(list, ',')) {
      std::string word = Lower(Trim(part));
      std::ranges::replace(word, '-', '_');
      if (std::ranges::count(known, word) == 0) {
        return Fail(Fault::kBadInput, "--fail-on takes a list of ", Join(known, ", "), "; not '",
                    part, "'");
      }
      words.insert(word);
    }
  }
  return words;
}

Status CheckClock(const std::string& clock) {
  if (clock.empty() || Lower(clock) == "now" || Lower(clock) == "baked" || ParseTime(clock)) {
    return {};
  }
  return Fail(Fault::kBadInput, "--clock takes now, baked or a date such as 2031-04-05, not '",
              clock, "'");
}

// A name for a job's own folder that no other job of the batch has.
std::string FolderName(const std::string& label, std::set<std::string>& taken) {
  std::string stem = Path(label).filename().native().substr(0, 100);
  const auto odd = [](unsigned char c) { return !std::isalnum(c) && c != '.' && c != '-'; };
  std::ranges::replace_if(stem, odd, '_');
  if (stem.empty() || stem[0] == '.' || stem[0] == '-') stem.insert(0, "_");
  std::string name = stem;
  for (int n = 2; !taken.insert(Lower(name)).second; ++n) name = Cat(stem, "-", n);
  return name;
}

class Batch {
 public:
  Batch(Session& session, const JobFlags& flags, const ReportView& view, bool several)
      : session_(session), flags_(flags), view_(view), several_(several) {}

  // Refuses bad options before anything is sent.
  Status Prepare() {
    fail_on_ = TRY(FailOnWords(flags_, view_));
    TRY(CheckClock(flags_.clock));
    if (!flags_.clock.empty()) {
      shared_options_["clock"] = ParseTime(flags_.clock) ? flags_.clock : Lower(flags_.clock);
    }
    TRY(flags_.AddNetworkTo(shared_options_));
    metadata_ = TRY(ParsePairs(flags_.meta, "--meta"));
    if (flags_.detach && (!flags_.out.empty() || !fail_on_.empty())) {
      return Fail(Fault::kBadInput, "--detach does not wait, so it takes no --out or --fail-on");
    }
    if (!flags_.out.empty()) TRY(client::PrepareOut(flags_.out));
    api_ = TRY(session_.Api());
    session_.NoteIsolation();
    return {};
  }

  Expected<std::string> Submit(const Job& job) {
    if (job.refusal) return Failure(*job.refusal);
    Json request{{"kind", job.kind},
                 {"label", ValidUtf8(job.label.substr(0, 255))},
                 {"options", job.options},
                 {"metadata", metadata_},
                 {"priority", flags_.priority},
                 {"require_kvm", flags_.require_kvm}};
    request["options"].update(shared_options_);
    request["group"] = group_;
    if (job.reuse) request["reuse"] = true;
    if (flags_.parallel > 0) request["group_limit"] = flags_.parallel;
    if (!job.inputs_from.empty()) request["inputs_from"] = job.inputs_from;
    if (!job.inputs.empty()) request["upload"] = TRY(UploadInputs(*api_, job.inputs));
    const std::lock_guard lock(mutex_);
    has_submitted_ = true;
    const Json record = TRY(api_->Post("/v1/jobs", request));
    if (Flag(record, "reused")) Say(Cat(job.label, ": same as job ", Text(record, "id")));
    return Text(record, "id");
  }

  // Gives each job its folder of --out, and takes earlier reports out of those. An input may have
  // been among their evidence, so this follows the uploads.
  Expected<std::vector<Path>> ClearFolders(const std::vector<Job>& jobs) const {
    std::vector<Path> folders(jobs.size(), flags_.out);
    if (flags_.out.empty()) return folders;
    TRY(client::ClearOut(flags_.out));
    std::set<std::string> taken;
    for (size_t at = 0; several_ && at < jobs.size(); ++at) {
      folders[at] /= FolderName(jobs[at].label, taken);
      TRY(client::ClearOut(folders[at]));
    }
    return folders;
  }

  // Waits for a job and shows it. Returns its exit status.
  Expected<int> Conclude(const std::string& id, const std::string& label, const Path& folder) {
    if (flags_.detach) {
      if (session_.json()) {
        Emit(TRY(api_->Get("/v1/jobs/" + id)));
      } else {
        Print(id + "\n");
      }
      return kExitOk;
    }
    const std::string prefix = several_ ? label + ": " : "";
    const bool live = !several_ && isatty(STDERR_FILENO) != 0;
    const auto say = [&](std::string_view line) {
      const bool event = line.starts_with("process: ") || line.starts_with("network: ");
      if (live || !event) Say(Cat(prefix, line));
    };
    TRY(CheckDone(TRY(FollowJob(*api_, id, say))));
    session_.NoteIsolation();
    const Json report = TRY(api_->Get(Cat("/v1/jobs/", id, "/report")));
    if (session_.json() && view_.lines) {
      for (const Json& line : view_.lines(report)) Emit(line);
    } else if (session_.json() || !view_.summary) {
      Emit(report);
    } else {
      const std::string summary = view_.summary(report);
      Print(Cat(HasPrinted() ? "\n" : "", summary, summary.ends_with('\n') ? "" : "\n"));
    }
    if (!folder.empty()) {
      TRY(client::DownloadEvidence(*api_, id, folder));
      Say(Cat("report and evidence: ", folder));
    } else if (!session_.json() && !several_) {
      Say(Cat("report and evidence: blastcell job show ", id, " --out DIR"));
    }
    return StatusOf(report);
  }

  int Complain(const std::string& label, const Error& error) {
    if (session_.json()) {
      Emit({{"label", ValidUtf8(label)},
            {"error", ValidUtf8(error.message)},
            {"code", http::CodeOf(error.fault)}});
    }
    Say(Cat("blastcell: ", label, ": ", error.message));
    return ExitStatusOf(error);
  }

  void CancelAll() {
    mutex_.lock();  // For good: the process is ending, and must submit nothing more.
    if (flags_.detach || !has_submitted_) return;
    Say("cancelling");
    const auto cancelled = api_->Post("/v1/jobs/cancel", {{"group", group_}});
    if (!cancelled) Say(Cat("blastcell: the jobs may go on: ", cancelled.error().message));
  }

  void Close() {
    if (!collected_.empty()) PrintJson(collected_);
  }

 private:
  void Emit(const Json& document) {
    if (several_ && !view_.json_lines) return collected_.push_back(document);
    PrintJson(document, view_.json_lines ? -1 : 2);
  }

  [[nodiscard]] int StatusOf(const Json& report) const {
    std::vector<std::string> outcomes;
    if (view_.outcomes) outcomes = view_.outcomes(report);
    outcomes.push_back(Text(report, "status"));
    if (outcomes.back() == "failed") return kExitLabFailed;
    const auto named = [&](const std::string& word) { return fail_on_.contains(word); };
    return std::ranges::any_of(outcomes, named) ? kExitMatched : kExitOk;
  }

  Session& session_;
  const JobFlags& flags_;
  const ReportView& view_;
  const bool several_;
  const std::string group_ = NewId("batch");
  client::Client* api_ = nullptr;
  std::set<std::string> fail_on_;
  Json shared_options_ = Json::object();
  Json metadata_;
  Json collected_ = Json::array();
  std::mutex mutex_;
  bool has_submitted_ = false;
};

}  // namespace

void JobFlags::DeclareOut(Command& command, std::string help) {
  command.Option("--out", out, std::move(help)).Shown("DIR");
  // An earlier report there would pass for this command's.
  command.on_error = [this] {
    if (!out.empty()) (void)client::ClearOut(out);
  };
}

void JobFlags::Declare(Command& command) {
  DeclareOut(command, "Write report.json, report.html and the evidence here");
  command.Option("--fail-on", fail_on, "Exit with 1 on one of these verdicts or results")
      .Shown("LIST");
  command.Option("--clock", clock, "The guest's date (default: now)").Shown("now|baked|DATE");
  GuestFlags::Declare(command);
  command.Option("--priority", priority, "Higher runs first (default: 0)")
      .Shown("N")
      .Range(-100, 100);
  command.Option("--meta", meta, "Metadata for the job; repeatable").Shown("K=V");
  command.Option("--detach", detach, "Print the job's id, and do not wait");
}

Expected<int> RunJobs(Session& session, const JobFlags& flags, std::vector<Job> jobs,
                      const ReportView& view) {
  Batch batch(session, flags, view, jobs.size() > 1);
  TRY(batch.Prepare());
  const OnInterrupt cancel([&] { batch.CancelAll(); });
  int worst = kExitOk;
  // What is known to be wrong is said before the wait.
  for (const Job& job : jobs) {
    if (job.refusal && jobs.size() > 1)
      worst = std::max(worst, batch.Complain(job.label, *job.refusal));
  }
  std::vector<Expected<std::string>> ids;
  ids.reserve(jobs.size());
  for (const Job& job : jobs) ids.push_back(batch.Submit(job));

  const std::vector<Path> folders = TRY(batch.ClearFolders(jobs));
  for (size_t at = 0; at < jobs.size(); ++at) {
    if (jobs[at].refusal && jobs.size() > 1) continue;
    const std::string& label = jobs[at].label;
    auto status =
        ids[at].and_then([&](const auto& id) { return batch.Conclude(id, label, folders[at]); });
    if (jobs.size() == 1) return status;
    worst = std::max(worst, status ? *status : batch.Complain(label, status.error()));
  }
  batch.Close();
  return worst;
}

Expected<Json> FollowJob(client::Client& api, const std::string& id, const Progress& progress) {
  for (int reconnects = 0;; ++reconnects) {
    Json record;
    const Status followed = api.Events("GET", Cat("/v1/jobs/", http::Escape(id), "/events"), Json(),
                                       [&](const std::string& event, const Json& data) -> Status {
                                         if (event == "progress") progress(Text(data, "line"));
                                         if (event == "end") record = data;
                                         reconnects = 0;
                                         return {};
                                       });
    if (!record.is_null()) return record;
    if (followed) return Fail(Fault::kLab, "the server did not say how job ", id, " ended");
    if (!client::ServerLost(followed.error()) || reconnects == kMaxReconnects) {
      return Failure(followed.error());
    }
    if (reconnects == 0) progress("lost the server; reconnecting");
    std::this_thread::sleep_for(reconnects * 200ms);
  }
}

Status CheckDone(const Json& record) {
  const std::string state = Text(record, "state");
  if (state == "done") return {};
  if (state == "failed") return Fail(http::FaultOf(Text(record, "code")), Text(record, "error"));
  return Fail(Fault::kConflict, "job ", Text(record, "id"), " was ", state);
}

}  // namespace blastcell::cli
