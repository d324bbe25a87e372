// What came of an attempt: its crashes, its oracle and its outcome.
#include <algorithm>
#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "codec/json.h"
#include "jobs/triage/attempt.h"

namespace blastcell::triage {
namespace {

using Kind = sandbox::Ending::Kind;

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

}  // namespace

bool Attempt::Wanted(const Crash& crash) const {
  const auto& wanted = rig_.what.oracle.crash;
  return wanted && crash.in_target &&
         Lower(crash.Signature()).find(Lower(*wanted)) != std::string::npos;
}

const Crash* Attempt::crash() const {
  const auto wanted =
      std::ranges::find_if(crashes_, [&](const Crash& each) { return Wanted(each); });
  return wanted != crashes_.end() ? &*wanted : crashes_.empty() ? nullptr : crashes_.data();
}

std::vector<std::string> Attempt::Cuts() const {
  std::vector<std::string> cuts;
  if (console_position_ > console_.size()) {
    cuts.push_back(
        Cat("dmesg.log: ", FormatSize(console_position_ - console_.size()), " of earlier output"));
  }
  if (cores_cut_) cuts.push_back(Cat("backtrace.txt: all past the first ", kMaxCores, " crashes"));
  return cuts;
}

bool Attempt::TimedOut() const { return ran_ && transcript_.ending.kind == Kind::kTimedOut; }

Status Attempt::FindCores() {
  const auto listed = sandbox::ListFolder(*target_, kCrashFolder);
  // Only the PoC can have removed the folder, and with it all word of crashes.
  if (!listed)
    return Fail(listed.error().fault == Fault::kGuestLost ? Fault::kGuestLost : Fault::kLab,
                "cannot list the guest's crashes: ", listed.error().message);
  for (const sandbox::FileInfo& file : *listed) {
    const std::string pid = file.name.substr(0, file.name.find('.'));
    if (!ParseInteger(pid) || cores_.contains(pid)) continue;
    cores_cut_ = cores_.size() == kMaxCores;
    if (cores_cut_) break;
    const sandbox::Result said = TRY(sandbox::RunCommand(
        *target_, {.argv = {kWatch, "explain", pid}, .timeout_ms = 300'000}, 256 << 10));
    const size_t blank = std::min(said.out.find("\n\n"), said.out.size());
    std::vector<std::string> info = Split(said.out.substr(0, blank), '\n');
    info.resize(std::max<size_t>(info.size(), 2));
    Crash crash = SignalCrash(static_cast<int>(ParseInteger(info[0]).value_or(0)),
                              Path(info[1]).filename().string(), said.out.substr(blank));
    // The agent's commands, and so the PoC, run below user.slice.
    crash.in_target = peer_ || !rig_.HasService() || said.out.find("::/user.slice") > blank;
    crash.core = Cat(kCrashFolder, "/", pid, ".core");
    cores_[pid] = std::move(crash);
    backtrace_ += Printable(said.out, true);
  }
  return {};
}

// From the most telling kind to the least: kernel, sanitizer, signal, and a service's plain end.
Status Attempt::FindCrashes() {
  crashes_.clear();
  ReadConsole();
  const sandbox::Snapshot& origin = *rig_.target;  // It runs only on the back end that took it.
  const bool emulated_smp = origin.lineage.machine.cpus > 1 && origin.backend == "qemu-tcg";
  if (auto crash = FindKernelCrash(console_, emulated_smp)) crashes_.push_back(std::move(*crash));
  if (dead_) return {};
  TRY(FindCores());
  std::vector<Crash> ended;
  for (const templates::Service& service : rig_.stage.services) {
    if (!service.start || absent_) continue;
    const std::string log = TRY(ReadIfThere(*target_, service.Log(), 1 << 20));
    if (auto crash = FindSanitizerReport(log)) crashes_.push_back(std::move(*crash));
    const std::string status = TRY(ReadIfThere(*target_, service.StatusFile(), 64));
    if (const int64_t code = ParseInteger(Trim(status)).value_or(0); code != 0) {
      ended.push_back({Cat("exit status ", code), "the service"});
    }
  }
  if (auto crash = FindSanitizerReport(transcript_.output)) {
    crash->in_target = !rig_.HasService() && !peer_;
    crashes_.push_back(std::move(*crash));
  }
  for (const auto& entry : cores_) crashes_.push_back(entry.second);
  if (std::ranges::none_of(crashes_, &Crash::in_target)) {
    crashes_.insert(crashes_.end(), ended.begin(), ended.end());
  }
  return {};
}

Expected<bool> Attempt::OracleHolds() {
  const Oracle& oracle = rig_.what.oracle;
  if (oracle.output && !transcript_.saw) return false;
  if (oracle.crash && (crash() == nullptr || !Wanted(*crash()))) return false;
  if (oracle.hang) {
    const bool stuck = rig_.HasService() ? !ailment_.empty() : TimedOut();
    if (!stuck || !crashes_.empty()) return false;
  }
  if (oracle.callback) {
    const auto link = target_->Network();
    const Json callbacks = link ? Member(codec::ToJson(link->Report()), "callbacks") : Json();
    if (callbacks.empty()) return Fail(Fault::kLab, "the callback's listener is gone");
    if (!Flag(callbacks[0], "reached")) return false;
  }
  if (dead_) return !oracle.file && !oracle.command;
  if (oracle.file) {
    const auto marker = sandbox::StatFile(*target_, oracle.file.text);
    if (!marker && marker.error().fault != Fault::kNotFound &&
        marker.error().fault != Fault::kBadInput) {
      return Failure(marker.error());
    }
    if (!marker) return false;
  }
  if (!oracle.command) return true;
  const Transcript result = TRY(Ask(oracle.command));
  const int status = sandbox::ExitStatus(result.ending);
  if (!absent_ && (status == 126 || status == 127 || result.ending.kind == Kind::kTimedOut)) {
    return templates::Mistake(oracle.command.where, "gave no answer (status ", status,
                              "): ", templates::LastWords(result.errors));
  }
  return status == 0;
}

Status Attempt::Look() {
  const bool slow = rig_.HasService() || rig_.what.oracle.callback;
  const Millis settle = rig_.setting.spec.settle.value_or(slow ? 1s : 0s);
  const Deadline start = Now();
  const Millis lost_before = monitor_->Lost();
  const auto settled = [&] {
    const Millis lost = monitor_->Lost() - lost_before;
    return Now() - start >= std::min(settle + lost, kMaxStretch * settle);
  };
  const auto glance = [&]() -> Status {
    TRY(FindCrashes());
    held_ = TRY(OracleHolds());
    return {};
  };
  TRY(glance());
  while (!held_ && !dead_ && !settled() && !rig_.setting.Cancelled()) {
    std::this_thread::sleep_for(334ms);
    TRY(glance());
  }
  if (held_ || dead_ || absent_ || !crashes_.empty() || !rig_.Health()) return {};
  ailment_ = TRY(Ailment());
  return glance();
}

Status Attempt::CheckLag() {
  const model::Lag lag = monitor_->Read();
  // Asking the network costs time, so only where the answer matters.
  const bool used_network = !lag.Stall(true).empty() &&
                            (sandbox::UsedNetwork(target()) || sandbox::UsedNetwork(runner()));
  const std::string cause = starved_.empty() ? lag.Starvation(used_network) : starved_;
  return cause.empty() ? Status() : Fail(Fault::kBusy, model::FellBehind(cause));
}

Expected<Outcome> Attempt::Judge() {
  const Outcome outcome = TRY(Classify());
  // A slow host can keep things from happening, but makes no marker and no crash.
  const bool happened =
      outcome == Outcome::kCrash || (outcome == Outcome::kHit && !rig_.what.oracle.hang);
  if (!happened) TRY(CheckLag());
  return outcome;
}

Expected<Outcome> Attempt::Classify() {
  if (const Status looked = Look(); !looked) TRY(KernelDied(looked.error()) ? Look() : looked);
  const Crash* crashed = crash();
  detail_ = crashed != nullptr ? crashed->Signature() : ailment_;
  if (held_) return Outcome::kHit;
  if (crashed != nullptr) return Outcome::kCrash;
  // A miss counts only if the network that the PoC relied on was there throughout.
  for (const sandbox::Sandbox* guest : {&target(), &runner()}) {
    const auto link = guest->Network();
    const auto problems = link ? link->Problems() : std::vector<std::string>{"it is gone"};
    if (!problems.empty()) return Fail(Fault::kLab, "the fake internet: ", problems[0]);
  }
  if (!ailment_.empty()) return Outcome::kTimeout;
  if (!ran_) return Outcome::kMiss;
  if (TimedOut()) {
    detail_ = Cat("the PoC was still running after ", rig_.setting.spec.timeout / 1s, " s");
    return Outcome::kTimeout;
  }
  const int status = sandbox::ExitStatus(transcript_.ending);
  detail_ = FindStartFailure(transcript_.errors);
  if (detail_.empty() && (status == 126 || status == 127)) {
    detail_ = Cat("status ", status, ": ",
                  templates::LastWords(transcript_.errors + transcript_.ending.reason));
  }
  if (!detail_.empty()) return Outcome::kNotStarted;
  if (status != 0) detail_ = FindUncaughtException(transcript_.errors);
  if (transcript_.ending.kind != Kind::kSignaled) return Outcome::kMiss;
  crashes_.push_back(SignalCrash(transcript_.ending.code, "the PoC", ""));
  detail_ = crashes_.back().Signature();
  return Outcome::kCrash;
}

}  // namespace blastcell::triage
