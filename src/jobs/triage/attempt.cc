// Setting up an attempt and running its PoC. observe.cc gathers what came of it.
#include "jobs/triage/attempt.h"

#include <thread>

#include "base/text.h"
#include "engine/templates/inputs.h"
#include "jobs/triage/judge/output_search.h"
#include "model/kernel_log.h"

namespace blastcell::triage {
namespace {

using templates::RunLine;

constexpr size_t kMaxConsole = 1 << 20;

constexpr int kTriesOnASlowHost = 3;

// Whether a command says that a timeout of its own ran out, while the host took that much time.
bool MayBeStarved(const Transcript& transcript, Millis lost) {
  const sandbox::Ending& ending = transcript.ending;
  const int status = sandbox::ExitStatus(ending);
  if (ending.kind == sandbox::Ending::Kind::kTimedOut) return false;  // Ours made up for it.
  const std::string words = Lower(transcript.errors);
  const bool timed_out = model::MeansTimeout(status) ||
                         words.find("timed out") != std::string::npos ||
                         (status != 0 && words.find("timeout") != std::string::npos);
  return timed_out && model::CouldCauseTimeout(lost, Millis(ending.duration_ms));
}

// One of the oracle's texts, searched for in the streams that count.
class StreamSearch {
 public:
  StreamSearch(const std::optional<std::string>& wanted, bool is_pattern,
               std::optional<OutputStream> only) {
    for (const OutputStream stream : {OutputStream::kStdout, OutputStream::kStderr}) {
      if (!wanted || only.value_or(stream) != stream) continue;
      streams_.emplace(
          stream, is_pattern ? OutputSearch::ForPattern(*wanted) : OutputSearch::ForText(*wanted));
    }
  }

  void Add(std::string_view bytes, bool is_error) {
    const auto found = streams_.find(is_error ? OutputStream::kStderr : OutputStream::kStdout);
    if (found != streams_.end()) found->second.Add(bytes);
  }

  std::optional<std::string> End() {
    for (auto& [stream, search] : streams_) {
      search.End();
      if (search.line()) return search.line();
    }
    return std::nullopt;
  }

 private:
  std::map<OutputStream, OutputSearch> streams_;
};

network::Link::Peer PeerOf(const sandbox::Sandbox& guest) {
  return [link = std::weak_ptr(guest.Network())] { return link.lock(); };
}

// Removes what a `copy` put there, and nothing else: its target may be a folder of the system.
Status RemoveCopy(sandbox::Sandbox& guest, const templates::Copy& copy, const Path& folder) {
  const Path source = TRY(templates::FindInput(folder, copy.source));
  std::string paths =
      copy.target.ends_with('/') ? copy.target + source.filename().string() : copy.target;
  paths += '\0';
  if (std::filesystem::is_directory(source)) {
    paths.clear();
    const std::vector<std::string> names = TRY(templates::ListTree(source));
    for (const std::string& name : names) {
      if (!std::filesystem::is_directory(source / name)) paths += Cat(copy.target, "/", name, '\0');
    }
  }
  TRY(sandbox::RunCommand(guest, sandbox::Shell("xargs -0 rm -f", 10min), 4096, paths));
  return {};
}

}  // namespace

Attempt::Attempt(const PreparedVersion& prepared, jobs::Guest target)
    : prepared_(prepared), target_(std::move(target)) {
  const sandbox::Snapshot& origin = *prepared.target;  // It runs only on the back end that took it.
  evidence_.has_service = prepared.HasService();
  evidence_.has_peer = prepared.peer != nullptr;
  evidence_.emulated_smp = origin.lineage.machine.cpus > 1 && origin.backend == "qemu-tcg";
  evidence_.timeout_seconds = prepared.sweep.spec.timeout / 1s;
  evidence_.go_module = prepared.version.go_module;
}

Expected<Attempt> Attempt::Begin(const PreparedVersion& prepared, const std::string& label,
                                 bool may_rewind) {
  const jobs::Context& context = prepared.sweep.job;
  jobs::GuestSpec spec = prepared.sweep.GuestFor(prepared.version, label);
  if (may_rewind) spec.vmms = prepared.vmms;
  jobs::GuestPlan plan = jobs::PlanGuest(context, std::move(spec), *prepared.stage.snapshot);
  jobs::Guest target = TRY(jobs::StartPlannedGuest(context, prepared.target, plan));
  Attempt attempt(prepared, std::move(target));
  if (prepared.peer) {
    plan.options.metadata["role"] = "peer";
    jobs::Guest peer = TRY(jobs::StartPlannedGuest(context, prepared.peer, plan));
    attempt.peer_.emplace(std::move(peer));
  }
  TRY(attempt.Connect());
  TRY(attempt.MarkCapture());
  std::vector<const sandbox::Sandbox*> guests = {&attempt.target()};
  if (prepared.peer) guests.push_back(attempt.peer());
  attempt.monitor_ = std::make_unique<sandbox::LagMonitor>(guests);
  return attempt;
}

bool Attempt::rewound() const { return target_->Describe().rewound || runner().Describe().rewound; }

Status Attempt::Connect() {
  const auto link = target_->Network();
  const auto runners_link = runner().Network();
  if (!link || !runners_link) return Fail(Fault::kLab, "a new VM has no network");
  if (prepared_.version.callback) TRY(link->AddCallback(*prepared_.version.callback));
  if (const auto& name = prepared_.version.oracle.dns) TRY(link->AddCallback({*name}));
  if (!peer_) return {};
  TRY(link->AddPeer("peer", PeerOf(runner())));
  return runners_link->AddPeer("target", PeerOf(*target_));
}

Status Attempt::Restart() {
  const templates::Watcher watcher{NoProgress, [&] { return prepared_.sweep.job.cancelled(); }};
  for (const templates::Service& service : prepared_.stage.services) {
    if (!service.start) continue;
    TRY(StopService(*target_, service));
    TRY(StartService(*target_, service, watcher));
  }
  if (prepared_.sweep.spec.strace)
    TRY(RunLine(*target_, {Cat(kWatch, " attach"), "strace"}, 10min, {}));
  return MarkCapture();
}

Status Attempt::RemoveTarget() {
  evidence_.target_absent = true;
  const VersionSpec& version = prepared_.version;
  if (version.absent)
    return RunLine(*target_, version.absent, version.target.timeout, {}).map([](const auto&) {});
  for (const templates::Service& service : prepared_.stage.services) {
    if (service.start) TRY(StopService(*target_, service));
  }
  if (prepared_.sweep.spec.HasContainers()) return {};
  if (prepared_.HasOwnFiles()) {
    return RunLine(*target_, {Cat(kWatch, " remove-own"), "removing the target"}, 10min, {})
        .map([](const auto&) {});
  }
  for (const templates::Copy& copy : version.target.copies) {
    TRY(RemoveCopy(*target_, copy, version.target.folder));
  }
  if (!version.target.into.empty()) TRY(sandbox::RemovePath(*target_, version.target.into));
  if (prepared_.packages.empty()) return {};
  const std::string remove = "dpkg --force-all --no-triggers -r " + Join(prepared_.packages, " ");
  return RunLine(*target_, {remove, "removing the target"}, 10min, {}).map([](const auto&) {});
}

// A command with a timeout of its own can fail just because the host is slow, so it gets more
// tries.
Expected<Transcript> Attempt::Ask(const std::string& script) {
  const auto check = [&] { return prepared_.sweep.job.CheckCancelled(); };
  for (int tries = 1;; ++tries) {
    Transcript said;
    const Millis before = monitor_->Lost();
    TRY(Transcribe(*target_, sandbox::Shell(script, prepared_.sweep.spec.timeout), nullptr,
                   *monitor_, check, said));
    if (!MayBeStarved(said, monitor_->Lost() - before) || tries == kTriesOnASlowHost) return said;
  }
}

Expected<std::string> Attempt::CheckHealth() {
  const Line health = prepared_.Health();
  if (!health) return "";
  const Transcript result = TRY(Ask(health.text));
  if (result.ending.kind == sandbox::Ending::Kind::kTimedOut) {
    return Cat("the health check got no answer in ", prepared_.sweep.spec.timeout / 1s, " s");
  }
  const int status = sandbox::ExitStatus(result.ending);
  if (status == 0) return "";
  const std::string words = templates::LastWords(result.output);
  return Cat("the health check ended with status ", status, words.empty() ? "" : ": ", words);
}

sandbox::Command Attempt::PocCommand() const {
  const Spec& spec = prepared_.sweep.spec;
  const VersionSpec& version = prepared_.version;
  std::string script = version.command.text;
  if (!version.answers.empty()) {
    script =
        Cat("printf %s ", ShellQuote(Join(version.answers, "\n") + '\n'), " | {\n", script, "\n}");
  }
  sandbox::Command command = prepared_.AsPoc(script, spec.timeout);
  // A PoC may swallow what its target prints, so crashes are to leave files.
  if (version.oracle.crash && !version.oracle.ReadsOutput() && !version.oracle.exit_status &&
      !prepared_.HasService() && !peer_) {
    const std::vector<std::string>& env = prepared_.target->lineage.env;
    for (const char* name :
         {"ASAN_OPTIONS=", "LSAN_OPTIONS=", "MSAN_OPTIONS=", "TSAN_OPTIONS=", "UBSAN_OPTIONS="}) {
      const auto given =
          std::ranges::find_if(env, [&](const auto& entry) { return entry.starts_with(name); });
      command.env.push_back(
          Cat(given == env.end() ? name : *given + ':', "log_path=", kSanitizerFolder, "/log"));
    }
    if (version.go_module.empty()) command.env.emplace_back("GOTRACEBACK=crash");
  }
  // With no service, the target is something that the PoC itself starts.
  if (spec.strace && !prepared_.HasService() && !peer_) {
    command.argv.insert(command.argv.begin(),
                        {"strace", "-f", "-tt", "-s", "256", "-o", "/var/triage/strace.log"});
  }
  return command;
}

void Attempt::ReadConsole() {
  std::string& console = evidence_.console;
  console += target_->Console(console_position_);
  if (console.size() > kMaxConsole) console.erase(0, console.size() - kMaxConsole);
}

bool Attempt::KernelDied(const Error& error) {
  if (error.fault != Fault::kGuestLost) return false;
  std::this_thread::sleep_for(500ms);  // The console's last bytes come by another way.
  ReadConsole();
  evidence_.kernel_died = model::FindKernelFault(evidence_.console).has_value();
  return evidence_.kernel_died;
}

Status Attempt::RunPoc() {
  const auto check = [&]() -> Status {
    ReadConsole();
    return prepared_.sweep.job.CheckCancelled();
  };
  const Millis before = monitor_->Lost();
  const Oracle& oracle = prepared_.version.oracle;
  StreamSearch output(oracle.output, false, oracle.stream);
  StreamSearch regex(oracle.regex, true, oracle.stream);
  StreamSearch not_output(oracle.not_output, false, oracle.stream);
  const auto search = [&](std::string_view bytes, bool is_error) {
    for (StreamSearch* each : {&output, &regex, &not_output}) each->Add(bytes, is_error);
  };
  const Status ran = Transcribe(runner(), PocCommand(), search, *monitor_, check, transcript_);
  const Millis lost = monitor_->Lost() - before;
  if (ran && MayBeStarved(transcript_, lost)) {
    starved_ = Cat("the PoC ended with status ", sandbox::ExitStatus(transcript_.ending),
                   ", and had waited for the host during ", model::InSeconds(lost));
  }
  evidence_.poc = {EndOf(transcript_), transcript_.output, transcript_.errors,
                   output.End(),       regex.End(),        not_output.End()};
  if (ran) evidence_.poc->http_status = TRY(FindHttpStatus(transcript_.output));
  return ran || KernelDied(ran.error()) ? Status() : ran;
}

}  // namespace blastcell::triage
