#pragma once
#include <optional>

#include "jobs/triage/crash.h"
#include "jobs/triage/findings.h"
#include "jobs/triage/rig.h"
#include "jobs/triage/transcript.h"

namespace blastcell::triage {

// One attempt: a fresh fork of the target, and of the peer if there is one. An error from any call
// is a failure of the lab, but for kBadInput, which is a command of the triage file that failed.
// kBusy says that the host was too slow for a miss, a timeout or a hang to be believed.
// Not thread-safe.
class Attempt {
 public:
  static Expected<Attempt> Begin(const Rig& rig, const std::string& label);

  // Before the PoC.
  Status Restart();
  Status RemoveTarget();
  // Why the health check fails; empty if it passes or there is none.
  Expected<std::string> Ailment();

  [[nodiscard]] sandbox::Command PocCommand() const;
  Status RunPoc();
  Status CheckLag();  // kBusy if the lab has not kept up so far.
  // Waits for late effects and asks the oracle. Without RunPoc, this is the control run.
  Expected<Outcome> Judge();

  [[nodiscard]] const Rig& rig() const { return rig_; }
  [[nodiscard]] sandbox::Sandbox& target() const { return *target_; }
  [[nodiscard]] sandbox::Sandbox* peer() const { return peer_ ? &**peer_ : nullptr; }
  [[nodiscard]] sandbox::Sandbox& runner() const { return peer_ ? **peer_ : *target_; }
  [[nodiscard]] const Json& clock() const { return *clock_; }  // For the report's environment.
  [[nodiscard]] const Transcript& transcript() const { return transcript_; }
  [[nodiscard]] const std::string& console() const { return console_; }
  // After Judge.
  [[nodiscard]] std::vector<std::string> Cuts() const;  // What a limit left out of the evidence.
  [[nodiscard]] bool dead() const { return dead_; }
  [[nodiscard]] const std::string& detail() const { return detail_; }
  [[nodiscard]] const Crash* crash() const;  // The one that the oracle wants, or else the first.
  [[nodiscard]] const std::string& backtrace() const { return backtrace_; }

 private:
  Attempt(const Rig& rig, sandbox::ScopedSandbox target) : rig_(rig), target_(std::move(target)) {}
  Status Connect();
  void ReadConsole();
  bool KernelDied(const Error& error);  // Whether that is what the error came from.
  Status Look();
  Status FindCrashes();
  Status FindCores();
  Expected<bool> OracleHolds();
  Expected<Transcript> Ask(const Line& line);
  Expected<Outcome> Classify();
  [[nodiscard]] bool Wanted(const Crash& crash) const;
  [[nodiscard]] bool TimedOut() const;

  const Rig& rig_;
  sandbox::ScopedSandbox target_;
  std::optional<sandbox::ScopedSandbox> peer_;
  std::shared_ptr<Json> clock_;
  std::unique_ptr<sandbox::LagMonitor> monitor_;
  std::string starved_;  // How a command seems to have timed out because the host was slow.
  Transcript transcript_;
  bool ran_ = false;
  bool absent_ = false;
  bool dead_ = false;  // The target's kernel has crashed, and its agent may not answer.
  bool held_ = false;  // The oracle.
  uint64_t console_position_ = 0;
  std::string console_;
  std::string ailment_;
  std::vector<Crash> crashes_;
  std::map<std::string, Crash> cores_;  // By the process's number.
  bool cores_cut_ = false;
  std::string backtrace_;
  std::string detail_;
};

}  // namespace blastcell::triage
