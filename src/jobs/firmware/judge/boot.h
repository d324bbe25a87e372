#pragma once
#include "jobs/firmware/judge/judgement.h"

namespace blastcell::firmware {

// What was known of a booting device at one moment.
struct Observation {
  double seconds = 0;  // Since the stand-in was started.
  bool init_runs = false;
  bool has_lan = false;  // Its own.
  bool has_own_wan = false;
  bool port_answered = false;  // A TCP port has accepted a connection from outside.
  bool http_answered = false;

  bool operator==(const Observation&) const = default;
  static void Annotate(codec::Notes<Observation>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Observation, (),
                      (seconds, init_runs, has_lan, has_own_wan, port_answered, http_answered))

struct Milestones {
  Stage stage = Stage::kKernel;  // The furthest. It stays so if the device falls back.
  double seconds = 0;            // Until that stage.
  std::optional<double> http_seconds;
};
Milestones JudgeStage(const std::vector<Observation>& observations);

// All that was recorded of one boot.
struct BootEvidence {
  std::string init;
  std::vector<std::string> failed_inits;  // The others that were tried.
  std::vector<Observation> observations;  // In order of time.

  // The device as it was when it was examined.
  bool alive = false;  // Whether its init was.
  bool settled = false;
  std::string panic;  // If its kernel died.
  std::string lan;    // Its address there.
  bool has_own_wan = false;
  std::vector<Service> services;
  std::vector<Intervention> interventions;
  std::vector<Crash> crashes;
  std::optional<Awaited> awaited;
  std::vector<std::string> diagnoses;
  uint64_t reboots = 0;   // After which it was started again.
  bool rebooted = false;  // Once more, at the end.
  std::vector<std::string> unknown_nvram;
  std::optional<Program> program;
  std::string console;

  // Where the lab fell short.
  std::string starvation;         // How it did not keep up, if that may have changed the result.
  std::vector<std::string> cuts;  // A sentence for each list that reached its limit.

  static void Annotate(codec::Notes<BootEvidence>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(BootEvidence, (),
                      (init, failed_inits, observations, alive, settled, panic, lan, has_own_wan,
                       services, interventions, crashes, awaited, diagnoses, reboots, rebooted,
                       unknown_nvram, program, console, starvation, cuts))

struct BootJudgement : Judgement {
  Boot boot;
};
BootJudgement JudgeBoot(const BootEvidence& evidence);

}  // namespace blastcell::firmware
