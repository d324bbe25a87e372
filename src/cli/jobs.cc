#include "cli/jobs.h"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "base/hash.h"
#include "base/install.h"
#include "base/text.h"
#include "cli/follow.h"
#include "engine/templates/inputs.h"
#include "model/fault_code.h"
#include "server/client/messages/jobs.h"
#include "server/client/out_folder.h"

namespace blastcell::cli {
namespace {

// What a batch prints with --json in place of a report.
struct RefusedJob {
  std::string label;
  std::string error;
  std::string code;
};
BOOST_DESCRIBE_STRUCT(RefusedJob, (), (label, error, code))

Expected<std::set<std::string>> FailOnWords(const JobFlags& flags, const Presenter& presenter) {
  std::vector<std::string> known = presenter.known_outcomes;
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
  Batch(Session& session, const JobFlags& flags, const Presenter& presenter, bool several)
      : session_(session), flags_(flags), presenter_(presenter), several_(several) {}

  // Refuses bad options before anything is sent.
  Status Prepare() {
    fail_on_ = TRY(FailOnWords(flags_, presenter_));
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
    api::JobRequest request;
    request.kind = job.kind;
    request.label = ValidUtf8(job.label.substr(0, 255));
    request.options = job.options;
    request.metadata = metadata_;
    request.priority = flags_.priority;
    request.require_kvm = flags_.require_kvm;
    request.group = group_;
    request.reuse = job.reuse;
    if (flags_.parallel > 0) request.group_limit = flags_.parallel;
    request.inputs_from = job.inputs_from;
    if (!job.inputs.empty()) request.upload = TRY(UploadInputs(*api_, job.inputs));
    const std::lock_guard lock(mutex_);
    has_submitted_ = true;
    const auto queued = TRY(api_->Post<model::Job>("/v1/jobs", request));
    if (queued.reused.value_or(false)) Say(Cat(job.label, ": same as job ", queued.id));
    return queued.id;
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
        Emit(TRY(api_->Get<codec::Any>("/v1/jobs/" + id)));
      } else {
        Print(id + "\n");
      }
      return kExitOk;
    }
    const std::string prefix = several_ ? label + ": " : "";
    const bool live = !several_ && isatty(STDERR_FILENO) != 0;
    const auto say = [&](const model::ProgressEvent& event) {
      using enum model::ProgressKind;
      const bool from_guest = event.kind == kProcess || event.kind == kNetwork;
      if (live || !from_guest) Say(prefix + event.Line());
    };
    TRY(CheckDone(TRY(FollowJob(*api_, id, say))));
    session_.NoteIsolation();
    const Presenter::Shown shown =
        TRY(presenter_.show(TRY(api_->Get<codec::Any>(Cat("/v1/jobs/", id, "/report")))));
    for (const codec::Any& document : shown.documents) Emit(document);
    if (const std::string& summary = shown.summary; !session_.json()) {
      Print(Cat(HasPrinted() ? "\n" : "", summary, summary.ends_with('\n') ? "" : "\n"));
    }
    if (!folder.empty()) {
      TRY(client::DownloadEvidence(*api_, id, folder));
      Say(Cat("report and evidence: ", folder));
    } else if (!session_.json() && !several_) {
      Say(Cat("report and evidence: blastcell job show ", id, " --out DIR"));
    }
    return StatusOf(shown);
  }

  int Complain(const std::string& label, const Error& error) {
    if (session_.json()) {
      Emit(codec::AsAny(RefusedJob{ValidUtf8(label), ValidUtf8(error.message),
                                   std::string(model::CodeOf(error.fault))}));
    }
    Say(Cat("blastcell: ", label, ": ", error.message));
    return ExitStatusOf(error);
  }

  void CancelAll() {
    mutex_.lock();  // For good: the process is ending, and must submit nothing more.
    if (flags_.detach || !has_submitted_) return;
    Say("cancelling");
    const auto cancelled = api_->Post<void>("/v1/jobs/cancel", api::CancelRequest{group_});
    if (!cancelled) Say(Cat("blastcell: the jobs may go on: ", cancelled.error().message));
  }

  void Close() {
    if (!collected_.empty()) PrintJson(collected_);
  }

 private:
  void Emit(const codec::Any& document) {
    if (several_ && !presenter_.json_lines) return collected_.push_back(document);
    PrintJson(document, presenter_.json_lines ? -1 : 2);
  }

  [[nodiscard]] int StatusOf(const Presenter::Shown& shown) const {
    if (shown.status == model::Completeness::kFailed) return kExitLabFailed;
    std::vector<std::string> outcomes = shown.outcomes;
    outcomes.push_back(codec::WordFor(shown.status));
    const auto named = [&](const std::string& word) { return fail_on_.contains(word); };
    return std::ranges::any_of(outcomes, named) ? kExitMatched : kExitOk;
  }

  Session& session_;
  const JobFlags& flags_;
  const Presenter& presenter_;
  const bool several_;
  const std::string group_ = NewId("batch");
  client::Client* api_ = nullptr;
  std::set<std::string> fail_on_;
  Pairs metadata_;
  std::vector<codec::Any> collected_;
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

Status JobFlags::AddTo(jobs::GuestOptions& options) const {
  TRY(CheckClock(clock));
  if (!clock.empty()) options.clock = ParseTime(clock) ? clock : Lower(clock);
  return AddNetworkTo(options);
}

Expected<int> RunBatch(Session& session, const JobFlags& flags, const std::vector<Job>& jobs,
                       const Presenter& presenter) {
  Batch batch(session, flags, presenter, jobs.size() > 1);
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

void AddNamedFiles(Job& job, const std::vector<std::pair<std::string, Path>>& inputs) {
  for (const auto& [name, path] : inputs) job.inputs.push_back({name, path});
  if (std::string links = templates::ListLinks(inputs); !links.empty()) {
    job.inputs.push_back({.name = templates::kLinksInput, .content = std::move(links)});
  }
}

}  // namespace blastcell::cli
