#include "jobs/firmware/judge/boot.h"

#include <algorithm>

#include "base/text.h"
#include "model/lag.h"
#include "protocol/device.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kConsoleTailBytes = 4096;
constexpr size_t kMaxAdvice = 6;

// What a console may say, and what that means.
struct Symptom {
  const char* text;
  const char* meaning;
};
constexpr Symptom kSymptoms[] = {
    {"can't initialize iptables table", "the stand-in kernel lacks a firewall table"},
    {"Could not process rule", "the stand-in kernel lacks nftables"},
    {"Illegal instruction", "its programs use instructions that the emulated processor lacks"},
    {"Exec format error", "a program is not for the emulated processor"}};

Stage StageAt(const Observation& seen) {
  if (seen.port_answered) return Stage::kService;
  if (!seen.init_runs) return Stage::kKernel;
  return seen.has_lan || seen.has_own_wan ? Stage::kNetwork : Stage::kInit;
}

std::vector<std::string> AdviceOn(const BootEvidence& evidence, Stage stage) {
  std::vector<std::string> advice;
  const std::string& console = evidence.console;
  const bool served = stage == Stage::kService && (!evidence.awaited || evidence.awaited->answers);
  for (const Symptom& symptom : kSymptoms) {
    const size_t at = console.find(symptom.text);
    if (at == std::string::npos) continue;
    const size_t end = std::min(console.find_first_of("\r\n", at), at + 120);
    advice.push_back(Cat(symptom.meaning, " (", Printable(console.substr(at, end - at)), ")"));
  }
  const bool program_ended = evidence.program && evidence.program->exit_code.has_value();
  if (!evidence.panic.empty()) {
    advice.push_back(evidence.panic + "; see console.log");
  } else if (evidence.rebooted) {
    advice.emplace_back("it keeps rebooting; console.log may say why");
  } else if (!evidence.alive) {
    advice.emplace_back("its init ended; see console.log, and name another `init` with --shims");
  } else if (!evidence.settled) {
    advice.emplace_back("it was still busy at the deadline; raise --timeout");
  } else if (stage != Stage::kService && !program_ended) {
    advice.emplace_back("no TCP port answers; open its shell from the snapshot, and start one");
  }
  if (!served) {
    for (const Crash& crash : evidence.crashes) {
      const std::string sentence = Cat(crash.process, " died of signal ", crash.signal,
                                       crash.place ? " at " + *crash.place : "");
      if (advice.size() < kMaxAdvice && std::ranges::count(advice, sentence) == 0) {
        advice.push_back(sentence);
      }
    }
    advice.insert(advice.end(), evidence.diagnoses.begin(), evidence.diagnoses.end());
  }
  if (!served && !evidence.unknown_nvram.empty()) {
    advice.push_back("give these NVRAM keys values with --shims: " +
                     report::Shorten(Printable(Join(evidence.unknown_nvram, " ")), 300));
  }
  return advice;
}

std::vector<Intervention> InterventionsIn(const BootEvidence& evidence) {
  std::vector<Intervention> all = {
      {"stand_in_kernel", "the image's kernel and modules do not run"}};
  if (evidence.reboots != 0) {
    all.push_back({"reboot", Cat("it rebooted, and was started again ",
                                 report::Count(evidence.reboots, "time"))});
  }
  if (evidence.program) {
    all.push_back({"user_mode", Cat("one program runs in place of init, with ",
                                    device::DefaultLan().address, " on the LAN")});
  }
  if (!evidence.has_own_wan) {
    all.push_back({"uplink", "the device set up no WAN, so it got a route and a resolver"});
  }
  if (!evidence.failed_inits.empty()) {
    all.push_back({"other_init", ValidUtf8("no better with " + Join(evidence.failed_inits, ", "))});
  }
  for (const auto& [id, detail] : evidence.interventions) {
    const Intervention one = {ValidUtf8(id), ValidUtf8(detail)};
    if (std::ranges::count(all, one.detail, &Intervention::detail) == 0) all.push_back(one);
  }
  return all;
}

std::string TailOf(const std::string& console) {
  std::string tail = console.substr(console.size() - std::min(console.size(), kConsoleTailBytes));
  std::erase(tail, '\r');
  return Printable(tail, true);
}

std::vector<std::string> ProblemsIn(const BootEvidence& evidence, Stage stage) {
  std::vector<std::string> problems;
  const bool died = !evidence.alive || !evidence.panic.empty();
  // A single program need not serve anything.
  if (died || (stage != Stage::kService && !evidence.program)) {
    problems.push_back("the boot stopped at the stage " + codec::WordFor(stage));
  } else if (evidence.awaited && !evidence.awaited->answers) {
    problems.push_back(evidence.awaited->what + " does not answer");
  } else if (!evidence.settled) {
    problems.emplace_back("the device had not settled when it was examined");
  }
  if (stage != Stage::kService && JudgeStage(evidence.observations).stage == Stage::kService) {
    problems.emplace_back("a service answered during the boot, but none does at its end");
  }
  if (!evidence.starvation.empty()) problems.push_back(model::FellBehind(evidence.starvation));
  problems.insert(problems.end(), evidence.cuts.begin(), evidence.cuts.end());
  if (std::ranges::count(evidence.interventions, "wan_failed", &Intervention::id) != 0) {
    problems.emplace_back("its WAN could not be plugged in");
  }
  return problems;
}

}  // namespace

Milestones JudgeStage(const std::vector<Observation>& observations) {
  Milestones reached;
  for (const Observation& seen : observations) {
    if (const Stage stage = StageAt(seen); stage > reached.stage) {
      reached.stage = stage;
      reached.seconds = seen.seconds;
    }
    if (seen.http_answered && !reached.http_seconds) reached.http_seconds = seen.seconds;
  }
  return reached;
}

BootJudgement JudgeBoot(const BootEvidence& evidence) {
  // A service that is gone again was not reached.
  std::vector<Observation> lasting = evidence.observations;
  if (std::ranges::none_of(evidence.services, &Service::answers)) {
    for (Observation& seen : lasting) seen.port_answered = false;
  }
  const Milestones reached = JudgeStage(lasting);
  BootJudgement judgement;
  judgement.boot = {.reached = reached.stage,
                    .seconds = reached.seconds,
                    .settled = evidence.settled && !evidence.rebooted,
                    .init = evidence.init,
                    .lan = ValidUtf8(evidence.lan),
                    .interventions = InterventionsIn(evidence),
                    .crashes = evidence.crashes,
                    .unknown_nvram = evidence.unknown_nvram,
                    .advice = AdviceOn(evidence, reached.stage),
                    .console = TailOf(evidence.console),
                    .awaited = evidence.awaited};
  judgement.boot.http_seconds.emplace(reached.http_seconds);
  judgement.problems = ProblemsIn(evidence, reached.stage);
  for (const Service& service : evidence.services) {
    if (service.wan != Reach::kOpen) continue;
    const std::string title = Cat(service.protocol == Protocol::kTcp ? "TCP" : "UDP", " port ",
                                  service.port, " is open to the WAN");
    judgement.findings.push_back(
        {{"wan_service", title, model::Severity::kMedium}, "", service.process});
  }
  return judgement;
}

}  // namespace blastcell::firmware
