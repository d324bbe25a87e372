// Gathers the evidence of an attempt from its guests, once the PoC has run.
#include <re2/re2.h>

#include <algorithm>
#include <thread>

#include "base/for_re2.h"
#include "base/text.h"
#include "jobs/triage/attempt.h"
#include "jobs/triage/target_steps.h"

namespace blastcell::triage {
namespace {

constexpr size_t kMaxCores = 4;  // That are read in one attempt.
constexpr char kCrashFolder[] = "/var/triage/crashes";

// A file that is missing, or is no proper file, reads as empty.
Expected<std::string> ReadIfThere(sandbox::Sandbox& guest, const std::string& path, size_t limit) {
  auto bytes = sandbox::GetSmallFile(guest, path, limit);
  if (bytes || bytes.error().fault == Fault::kGuestLost) return bytes;
  if (bytes.error().fault != Fault::kBadInput) return "";
  return sandbox::RunCommand(guest, sandbox::Shell(Cat("tail -c ", limit, " ", path), 1min), limit)
      .map([](sandbox::Result result) { return std::move(result.out); });
}

Expected<bool> CallbackReached(const sandbox::Sandbox& guest) {
  if (const auto link = guest.Network()) {
    const model::Traffic traffic = link->Report();
    if (!traffic.callbacks.empty()) return traffic.callbacks[0].reached;
  }
  return Fail(Fault::kLab, "the callback's listener is gone");
}

// The first name that was looked up for the last listener, which is the oracle's `dns`.
Expected<std::string> NameLookedUp(const sandbox::Sandbox& guest) {
  const auto link = guest.Network();
  const model::Traffic traffic = link ? link->Report() : model::Traffic();
  if (traffic.callbacks.empty()) return Fail(Fault::kLab, "the name's listener is gone");
  for (const auto& lookup : traffic.dns) {
    if (std::ranges::count(traffic.callbacks.back().lookups, lookup.id) > 0)
      return Printable(lookup.name);
  }
  return "";
}

Expected<bool> ExistsInGuest(sandbox::Sandbox& guest, const std::string& path) {
  const auto file = sandbox::StatFile(guest, path);
  if (file) return true;
  const Fault fault = file.error().fault;
  if (fault == Fault::kNotFound || fault == Fault::kBadInput) return false;
  return Failure(file.error());
}

std::string NetworkProblemOf(const sandbox::Sandbox& guest) {
  const auto link = guest.Network();
  if (!link) return "it is gone";
  const std::vector<std::string> problems = link->Problems();
  return problems.empty() ? "" : problems[0];
}

}  // namespace

std::string Attempt::CoreFileOf(const Crash& crash) {
  return crash.core_pid.empty() ? "" : Cat(kCrashFolder, "/", crash.core_pid, ".core");
}

std::vector<std::string> Attempt::Cuts() const {
  std::vector<std::string> cuts;
  if (const size_t kept = evidence_.console.size(); console_position_ > kept) {
    cuts.push_back(Cat("dmesg.log: ", FormatSize(console_position_ - kept), " of earlier output"));
  }
  if (cores_cut_) cuts.push_back(Cat("backtrace.txt: all past the first ", kMaxCores, " crashes"));
  return cuts;
}

Status Attempt::MarkCapture() {
  if (!prepared_.version.oracle.http_status) return {};
  const auto capture = sandbox::StatFile(runner(), peer_ ? kPeerCapture : kLoopbackCapture);
  if (!capture && capture.error().fault == Fault::kGuestLost) return Failure(capture.error());
  capture_position_ = capture ? capture->size : 0;
  return {};
}

Expected<std::optional<int>> Attempt::FindHttpStatus(std::string_view output) {
  static const RE2 kCaptured(R"(^HTTP/1.. (\d+))", RE2::Latin1);
  static const RE2 kPrinted(
      R"((?sm).*^(?:< | *)HTTP/[\d.]+ ([1-5]\d\d)\b[^\n]*\n(?:< | *)[\w-]+: )", RE2::Latin1);
  if (!prepared_.version.oracle.http_status) return std::nullopt;
  int status = 0;
  if (capture_position_ > 0) {
    const sandbox::Command read{.argv = {"/usr/bin/python3", "-IS", kHttpStatusTool,
                                         peer_ ? kPeerCapture : kLoopbackCapture,
                                         Cat(capture_position_), peer_ ? "target" : ""},
                                .timeout_ms = 300'000};
    const sandbox::Result said = TRY(sandbox::RunCommand(runner(), read, 4096));
    if (sandbox::ExitStatus(said.ending) != 0) {
      return Fail(Fault::kLab, "cannot read the capture: ", templates::LastWords(said.err));
    }
    if (RE2::PartialMatch(said.out, kCaptured, &status)) return status;
  }
  return RE2::PartialMatch(ForRe2(output), kPrinted, &status) ? std::optional(status)
                                                              : std::nullopt;
}

Expected<bool> Attempt::FileExists(const std::string& path) {
  if (TRY(ExistsInGuest(*target_, path))) return true;
  if (!prepared_.sweep.spec.HasContainers()) return false;
  const Transcript answer = TRY(Ask(Cat(kContainersTool, " exists ", ShellQuote(path))));
  if (sandbox::ExitStatus(answer.ending) == 0) return !Trim(answer.output).empty();
  return Fail(Fault::kLab,
              "cannot look into the containers: ", templates::LastWords(answer.output));
}

Status Attempt::ReadCores() {
  const auto listed = sandbox::ListFolder(*target_, kCrashFolder);
  // Only the PoC can have removed the folder, and with it all word of crashes.
  if (!listed) {
    return Fail(listed.error().fault == Fault::kGuestLost ? Fault::kGuestLost : Fault::kLab,
                "cannot list the guest's crashes: ", listed.error().message);
  }
  for (const sandbox::FileInfo& file : *listed) {
    const std::string pid = file.name.substr(0, file.name.find('.'));
    if (!ParseInteger(pid) || evidence_.cores.contains(pid)) continue;
    cores_cut_ = evidence_.cores.size() == kMaxCores;
    if (cores_cut_) break;
    const sandbox::Command explain{.argv = {kWatch, "explain", pid}, .timeout_ms = 300'000};
    sandbox::Result said = TRY(sandbox::RunCommand(*target_, explain, 256 << 10));
    backtrace_ += Printable(said.out, true);
    evidence_.cores[pid] = std::move(said.out);
  }
  return {};
}

Status Attempt::ReadServices() {
  evidence_.services.clear();
  for (const templates::Service& service : prepared_.stage.services) {
    if (!service.start || evidence_.target_absent) continue;
    ServiceState& state = evidence_.services.emplace_back();
    state.log = TRY(ReadIfThere(*target_, service.Log(), 1 << 20));
    state.exit_status = TRY(ReadIfThere(*target_, service.StatusFile(), 64));
  }
  return {};
}

Status Attempt::ReadSanitizerLog() {
  if (!prepared_.version.oracle.crash || !evidence_.poc || !evidence_.sanitizer_log.empty())
    return {};
  const auto listed = sandbox::ListFolder(*target_, kSanitizerFolder);
  if (!listed)
    return listed.error().fault == Fault::kGuestLost ? Failure(listed.error()) : Status();
  static const RE2 kName(R"(log\.\d+)");
  for (const sandbox::FileInfo& file :
       std::span(*listed).first(std::min(listed->size(), kMaxCores))) {
    if (!RE2::FullMatch(file.name, kName)) continue;
    evidence_.sanitizer_log +=
        TRY(ReadIfThere(*target_, Cat(kSanitizerFolder, '/', file.name), 256 << 10));
  }
  backtrace_ += Printable(evidence_.sanitizer_log, true);
  return {};
}

Expected<OracleState> Attempt::ObserveOnce() {
  ReadConsole();
  if (!evidence_.kernel_died) {
    TRY(ReadCores());
    TRY(ReadServices());
    TRY(ReadSanitizerLog());
  }
  evidence_.callback_reached.reset();
  evidence_.looked_up.reset();
  evidence_.file_exists.reset();
  evidence_.oracle_command.reset();
  const Oracle& oracle = prepared_.version.oracle;
  while (true) {
    const OracleState state = CheckOracle(oracle, evidence_);
    if (state == OracleState::kNeedsCallback) {
      evidence_.callback_reached = TRY(CallbackReached(*target_));
    } else if (state == OracleState::kNeedsLookup) {
      evidence_.looked_up = TRY(NameLookedUp(*target_));
    } else if (state == OracleState::kNeedsFile) {
      evidence_.file_exists = TRY(FileExists(*oracle.file));
    } else if (state == OracleState::kNeedsCommand) {
      const Transcript answer =
          TRY(Ask(prepared_.sweep.spec.HasOneContainer()
                      ? Cat(kEnterContainer, " 0 0 / ", ShellQuote(*oracle.command))
                      : *oracle.command));
      evidence_.oracle_command = EndOf(answer);
    } else {
      return state;
    }
  }
}

Expected<OracleState> Attempt::ObserveUntilSettled() {
  const bool slow =
      evidence_.has_service || prepared_.version.callback || prepared_.version.oracle.dns;
  const Millis settle = prepared_.sweep.spec.settle.value_or(slow ? 1s : 0s);
  const Deadline start = Now();
  const Millis lost_before = monitor_->Lost();
  const auto settled = [&] {
    const Millis lost = monitor_->Lost() - lost_before;
    return Now() - start >= std::min(settle + lost, kMaxStretch * settle);
  };
  OracleState state = TRY(ObserveOnce());
  const auto may_change = [&] { return state == OracleState::kFails && !evidence_.kernel_died; };
  while (may_change() && !settled() && !prepared_.sweep.job.cancelled()) {
    std::this_thread::sleep_for(334ms);
    state = TRY(ObserveOnce());
  }
  if (!may_change() || evidence_.target_absent || !prepared_.Health() ||
      !FindCrashes(evidence_).empty()) {
    return state;
  }
  evidence_.health_failure = TRY(CheckHealth());
  return ObserveOnce();
}

std::string Attempt::FindLag() {
  if (!starved_.empty()) return starved_;
  const model::Lag lag = monitor_->Read();
  // Asking the network costs time, so only where the answer matters.
  const bool used_network = !lag.Stall(true).empty() &&
                            (sandbox::UsedNetwork(target()) || sandbox::UsedNetwork(runner()));
  return lag.Starvation(used_network);
}

Expected<Judgement> Attempt::Finish() {
  Expected<OracleState> observed = ObserveUntilSettled();
  if (!observed && KernelDied(observed.error())) observed = ObserveUntilSettled();
  const OracleState state = TRY(observed);
  // This too costs time, and neither a hit nor a crash depends on it.
  if (state == OracleState::kFails && FindCrashes(evidence_).empty()) {
    std::string& problem = evidence_.network_problem;
    problem = NetworkProblemOf(target());
    if (problem.empty() && peer_) problem = NetworkProblemOf(runner());
  }
  evidence_.lag = FindLag();
  Expected<Judgement> judged = JudgeAttempt(prepared_.version.oracle, evidence_);
  if (judged || state != OracleState::kNoAnswer) return judged;
  return Within(prepared_.version.oracle_command_where, judged.error());
}

}  // namespace blastcell::triage
