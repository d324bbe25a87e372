#pragma once
#include <optional>

#include "jobs/triage/judge/attempt.h"
#include "jobs/triage/prepared_version.h"
#include "jobs/triage/transcript.h"

namespace blastcell::triage {

// One attempt: a fresh fork of the target, and of the peer if there is one. It gathers the evidence
// that judge/attempt.h reads. An error from any call is a failure of the lab, but for kBadInput,
// which is a command of the triage file that failed. kBusy says that the host was too slow for a
// miss, a timeout or a hang to be believed. Not thread-safe.
class Attempt {
 public:
  // With `may_rewind`, its VMMs may have served earlier attempts of this version.
  static Expected<Attempt> Begin(const PreparedVersion& prepared, const std::string& label,
                                 bool may_rewind = false);

  // Before the PoC.
  Status Restart();
  Status RemoveTarget();
  // Why the health check fails; empty if it passes or there is none.
  Expected<std::string> CheckHealth();

  [[nodiscard]] sandbox::Command PocCommand() const;
  Status RunPoc();
  // Of the last HTTP answer since Begin or Restart, if the oracle asks. `output` is the PoC's.
  Expected<std::optional<int>> FindHttpStatus(std::string_view output);
  std::string FindLag();  // How the lab has failed to keep up so far; empty if it has not.
  // Waits for late effects, and judges all that was seen. Without RunPoc, this is the control run.
  Expected<Judgement> Finish();

  [[nodiscard]] const PreparedVersion& prepared() const { return prepared_; }
  [[nodiscard]] sandbox::Sandbox& target() const { return *target_; }
  [[nodiscard]] sandbox::Sandbox* peer() const { return peer_ ? &**peer_ : nullptr; }
  [[nodiscard]] sandbox::Sandbox& runner() const { return peer_ ? **peer_ : *target_; }
  [[nodiscard]] model::Environment Environment() const { return target_.Environment(); }
  [[nodiscard]] bool rewound() const;  // Whether one of its VMMs has served an earlier attempt.
  [[nodiscard]] const Transcript& transcript() const { return transcript_; }
  // After Finish.
  [[nodiscard]] const AttemptEvidence& evidence() const { return evidence_; }
  [[nodiscard]] std::vector<std::string> Cuts() const;  // What a limit left out of the evidence.
  [[nodiscard]] const std::string& backtrace() const { return backtrace_; }
  static std::string CoreFileOf(const Crash& crash);  // In the guest; empty if it left none.

 private:
  Attempt(const PreparedVersion& prepared, jobs::Guest target);
  Status Connect();
  void ReadConsole();
  bool KernelDied(const Error& error);  // Whether that is what the error came from.
  Expected<Transcript> Ask(const std::string& script);

  // In observe.cc.
  Status MarkCapture();
  Expected<bool> FileExists(const std::string& path);
  Status ReadCores();
  Status ReadServices();
  Status ReadSanitizerLog();
  Expected<OracleState> ObserveOnce();
  Expected<OracleState> ObserveUntilSettled();

  const PreparedVersion& prepared_;
  jobs::Guest target_;
  std::optional<jobs::Guest> peer_;
  std::unique_ptr<sandbox::LagMonitor> monitor_;
  std::string starved_;  // How a command seems to have timed out because the host was slow.
  Transcript transcript_;
  AttemptEvidence evidence_;
  uint64_t console_position_ = 0;
  uint64_t capture_position_ = 0;  // In the capture of the PoC's VM, before the PoC.
  bool cores_cut_ = false;
  std::string backtrace_;
};

}  // namespace blastcell::triage
