#include "jobs/firmware/boot_report.h"

#include <algorithm>

#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "jobs/firmware/judge/repairs.h"
#include "jobs/firmware/judge/traffic.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kLongestLineBytes = 4096;  // Of the log of system calls.

Program ProgramOf(const device::Survey& survey, const std::vector<std::string>& argv) {
  Program program = {.argv = argv,
                     .output = ValidUtf8(survey.program_output.substr(0, device::kMaxOutputBytes)),
                     .output_cut = survey.program_output.size() > device::kMaxOutputBytes};
  if (survey.program_status >= 0) program.exit_code = survey.program_status;
  return program;
}

Intervention NvramIntervention(const Shims& shims, const Hints& hints) {
  return {"nvram", Cat("a library answers from ",
                       (shims.nvram_defaults ? hints.nvram.size() : 0) + shims.nvram.size(),
                       " values, and with ", shims.unset_nvram_is_null ? "NULL" : "an empty one",
                       " for any other key")};
}

BootEvidence EvidenceOf(const Booted& booted, const Options& options, const Hints& hints) {
  const device::Survey& survey = booted.survey;
  BootEvidence evidence = {.init = booted.init,
                           .failed_inits = booted.failed_inits,
                           .observations = booted.watch.observations(),
                           .alive = survey.alive,
                           .settled = booted.settled,
                           .panic = booted.panic,
                           .lan = booted.watch.lan().address,
                           .has_own_wan = booted.watch.has_own_wan(),
                           .crashes = CrashesOf(survey.crashes),
                           .diagnoses = Diagnose(booted.unaided),
                           .reboots = booted.reboots,
                           .rebooted = survey.rebooted,
                           .unknown_nvram = survey.unknown_nvram,
                           .console = ConsoleOf(*booted.guest),
                           .starvation = booted.starvation,
                           .cuts = CutsOf(survey)};
  evidence.services.assign(booted.services.begin(), booted.services.end());
  std::ranges::transform(evidence.unknown_nvram, evidence.unknown_nvram.begin(), ValidUtf8);
  for (const auto& [id, detail] : survey.interventions) {
    evidence.interventions.push_back({id, detail});
  }
  if (survey.nvram_used) evidence.interventions.push_back(NvramIntervention(booted.shims, hints));
  std::ranges::copy(InterventionsFor(booted.shims), std::back_inserter(evidence.interventions));
  if (const std::string name = booted.goal.Name(); !name.empty()) {
    evidence.awaited = Awaited{name, booted.MeetsGoal()};
  }
  if (booted.ran_out_of_time) evidence.cuts.emplace_back("the timeout cut its probes short");
  std::ranges::copy(booted.interventions, std::back_inserter(evidence.interventions));
  if (!options.program.empty()) evidence.program = ProgramOf(survey, options.program);
  return evidence;
}

Status SaveSyscalls(sandbox::Sandbox& guest, const Path& output, Report& report) {
  const std::string log = TRY(
      GetSmallFile(guest, device::kSyscallLog, device::kMaxSyscallLogBytes + kLongestLineBytes));
  report.syscalls = SyscallLog{.count = static_cast<uint64_t>(std::ranges::count(log, '\n')),
                               .cut = log.size() > device::kMaxSyscallLogBytes};
  return WriteFile(output / kSyscallsFile, Printable(log, true));
}

Status ReportTraffic(const Booted& booted, const Settings& settings, const Hints& hints,
                     const Path& output, Report& report) {
  const auto link = booted.guest->Network();
  if (!link) return Fail(Fault::kLab, "the device's sandbox was taken away");
  TRY(link->SaveEvidence(output));
  report.network = link->Report();
  for (const std::string& problem : link->Problems()) report.MarkIncomplete(problem);

  DeviceKnowledge knowledge = {settings.options.trust_ca, settings.shims.nvram};
  for (const auto* list : {&hints.secrets, &hints.nvram}) {
    std::ranges::transform(*list, std::back_inserter(knowledge.settings), SplitSetting);
  }
  const auto body_of = [&](const std::string& sha256) {
    return ReadFile(output / "bodies" / sha256).value_or("");
  };
  JudgeTraffic(*report.network, knowledge, body_of).AddTo(report);
  return {};
}

}  // namespace

Status ReportBoot(const Booted& booted, const Settings& settings, const Hints& hints,
                  const Path& output, Report& report) {
  BootEvidence evidence = EvidenceOf(booted, settings.options, hints);
  for (size_t n = 0; n < booted.services.size(); ++n) {
    const ProbedService& service = booted.services[n];
    if (service.start_page.empty()) continue;
    // As text, so that no browser runs it.
    const std::string& file = evidence.services[n].page.emplace(Cat("page-", service.port, ".txt"));
    TRY(WriteFile(output / file, Printable(ReplaceAll(service.start_page, "\r", ""), true)));
  }
  if (booted.shims != settings.shims) TRY(WriteFile(output / kShimsFile, AsToml(booted.shims)));
  TRY(WriteFile(output / kConsoleFile, Printable(ReplaceAll(evidence.console, "\r", ""), true)));
  if (settings.options.syscalls) {
    const Status saved = SaveSyscalls(*booted.guest, output, report);
    if (!saved) report.MarkIncomplete("the system calls were lost: " + saved.error().message);
  }
  const BootJudgement judgement = JudgeBoot(evidence);
  judgement.AddTo(report);
  report.boot = judgement.boot;
  report.boot->tries = booted.tries;
  report.services = evidence.services;
  JudgeExposure(booted.survey.processes, report);
  report.program = evidence.program;
  report.environment.device = booted.stand_in.device;
  report.environment.emulator_runs_in.emplace(booted.stand_in.emulator_runs_in);
  report.environment.shims_sha256 = settings.shims.sha256;
  return ReportTraffic(booted, settings, hints, output, report);
}

}  // namespace blastcell::firmware
