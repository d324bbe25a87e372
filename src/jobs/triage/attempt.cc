// Setting up an attempt and running its PoC. judge.cc reads what came of it.
#include "jobs/triage/attempt.h"

#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "codec/json.h"
#include "engine/templates/inputs.h"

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

Expected<Attempt> Attempt::Begin(const Rig& rig, const std::string& label) {
  sandbox::Lab& lab = rig.setting.context.lab;
  sandbox::Options options = rig.setting.OptionsFor(rig.what, label);
  const Json clock = codec::ToJson(rig.setting.clock.Apply(*rig.stage.snapshot, options));
  sandbox::SandboxPtr target = TRY(lab.Create(rig.target, options));
  Attempt attempt(rig, sandbox::ScopedSandbox(lab, std::move(target)));
  attempt.clock_ = std::make_shared<Json>(clock);
  if (rig.peer) {
    options.metadata["role"] = "peer";
    sandbox::SandboxPtr peer = TRY(lab.Create(rig.peer, options));
    attempt.peer_.emplace(lab, std::move(peer));
  }
  TRY(attempt.Connect());
  std::vector<const sandbox::Sandbox*> guests = {&attempt.target()};
  if (rig.peer) guests.push_back(attempt.peer());
  attempt.monitor_ = std::make_unique<sandbox::LagMonitor>(guests);
  return attempt;
}

Status Attempt::Connect() {
  const auto link = target_->Network();
  const auto runners_link = runner().Network();
  if (!link || !runners_link) return Fail(Fault::kLab, "a new VM has no network");
  if (rig_.what.oracle.callback) TRY(link->AddCallback(*rig_.what.oracle.callback));
  if (!peer_) return {};
  TRY(link->AddPeer("peer", PeerOf(runner())));
  return runners_link->AddPeer("target", PeerOf(*target_));
}

Status Attempt::Restart() {
  const templates::Watcher watcher{NoProgress, [&] { return rig_.setting.Cancelled(); }};
  for (const templates::Service& service : rig_.stage.services) {
    if (!service.start) continue;
    TRY(StopService(*target_, service));
    TRY(StartService(*target_, service, watcher));
  }
  if (rig_.setting.spec.strace)
    TRY(RunLine(*target_, {Cat(kWatch, " attach"), "strace"}, 10min, {}));
  return {};
}

Status Attempt::RemoveTarget() {
  absent_ = true;
  const Case& what = rig_.what;
  if (what.absent)
    return RunLine(*target_, what.absent, what.target.timeout, {}).map([](const auto&) {});
  for (const templates::Service& service : rig_.stage.services) {
    if (service.start) TRY(StopService(*target_, service));
  }
  for (const templates::Copy& copy : what.target.copies) {
    TRY(RemoveCopy(*target_, copy, what.target.folder));
  }
  if (!what.target.into.empty()) TRY(sandbox::RemovePath(*target_, what.target.into));
  if (what.own_packages.empty()) return {};
  const std::string remove = "dpkg --force-all --no-triggers -r " + Join(what.own_packages, " ");
  return RunLine(*target_, {remove, "removing the target"}, 10min, {}).map([](const auto&) {});
}

// A command with a timeout of its own can fail just because the host is slow, so it gets more
// tries.
Expected<Transcript> Attempt::Ask(const Line& line) {
  const auto check = [&]() -> Status {
    return rig_.setting.Cancelled() ? Fail(Fault::kConflict, "cancelled") : Status();
  };
  for (int tries = 1;; ++tries) {
    Transcript said;
    const Millis before = monitor_->Lost();
    TRY(Transcribe(*target_, sandbox::Shell(line.text, rig_.setting.spec.timeout), "", *monitor_,
                   check, said));
    if (!MayBeStarved(said, monitor_->Lost() - before) || tries == kTriesOnASlowHost) return said;
  }
}

Expected<std::string> Attempt::Ailment() {
  const Line health = rig_.Health();
  if (!health) return "";
  const Transcript result = TRY(Ask(health));
  if (result.ending.kind == sandbox::Ending::Kind::kTimedOut) {
    return Cat("the health check got no answer in ", rig_.setting.spec.timeout / 1s, " s");
  }
  const int status = sandbox::ExitStatus(result.ending);
  if (status == 0) return "";
  const std::string words = templates::LastWords(result.output);
  return Cat("the health check ended with status ", status, words.empty() ? "" : ": ", words);
}

sandbox::Command Attempt::PocCommand() const {
  const Spec& spec = rig_.setting.spec;
  sandbox::Command command = sandbox::Shell(rig_.what.command.text, spec.timeout);
  command.user = spec.user;
  command.cwd = kPocFolder;
  // With no service, the target is something that the PoC itself starts.
  if (spec.strace && !rig_.HasService() && !peer_) {
    command.argv.insert(command.argv.begin(),
                        {"strace", "-f", "-tt", "-s", "256", "-o", "/var/triage/strace.log"});
  }
  return command;
}

void Attempt::ReadConsole() {
  console_ += target_->Console(console_position_);
  if (console_.size() > kMaxConsole) console_.erase(0, console_.size() - kMaxConsole);
}

bool Attempt::KernelDied(const Error& error) {
  if (error.fault != Fault::kGuestLost) return false;
  std::this_thread::sleep_for(500ms);  // The console's last bytes come by another way.
  ReadConsole();
  dead_ = FindKernelCrash(console_).has_value();
  return dead_;
}

Status Attempt::RunPoc() {
  ran_ = true;
  const auto check = [&]() -> Status {
    ReadConsole();
    return rig_.setting.Cancelled() ? Fail(Fault::kConflict, "cancelled") : Status();
  };
  const Millis before = monitor_->Lost();
  const Status ran = Transcribe(runner(), PocCommand(), rig_.what.oracle.output.text, *monitor_,
                                check, transcript_);
  const Millis lost = monitor_->Lost() - before;
  if (ran && MayBeStarved(transcript_, lost)) {
    starved_ = Cat("the PoC ended with status ", sandbox::ExitStatus(transcript_.ending),
                   ", and had waited for the host during ", model::InSeconds(lost));
  }
  return ran || KernelDied(ran.error()) ? Status() : ran;
}

}  // namespace blastcell::triage
