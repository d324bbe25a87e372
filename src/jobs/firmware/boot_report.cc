#include "jobs/firmware/boot_report.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "codec/json.h"
#include "engine/sandbox/guest.h"
#include "jobs/firmware/egress.h"
#include "report/envelope.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kConsoleTailBytes = 4096;
constexpr size_t kLongestLineBytes = 4096;  // Of the log of system calls.

// What a console may say, and what that means.
constexpr std::pair<const char*, const char*> kSymptoms[] = {
    {"can't initialize iptables table", "the stand-in kernel lacks a firewall table"},
    {"Could not process rule", "the stand-in kernel lacks nftables"},
    {"/dev/mtd", "it wants flash partitions; write stand-ins under [files] in a --shims file"},
    {"Illegal instruction", "its programs use instructions that the emulated processor lacks"},
    {"Exec format error", "a program is not for the emulated processor"}};

std::vector<std::string> Advice(const Booted& booted, const std::string& console) {
  std::vector<std::string> advice;
  const bool served = booted.watch.stage() == Stage::kService;
  for (const auto& [symptom, meaning] : kSymptoms) {
    const size_t at = console.find(symptom);
    if (at == std::string::npos || (served && symptom[0] == '/')) continue;
    const size_t end = std::min(console.find_first_of("\r\n", at), at + 120);
    advice.push_back(Cat(meaning, " (", Printable(console.substr(at, end - at)), ")"));
  }
  if (!booted.panic.empty()) {
    advice.push_back(booted.panic + "; see console.log");
  } else if (!booted.survey.alive) {
    advice.emplace_back("its init ended; see console.log, and name another `init` with --shims");
  } else if (!booted.settled) {
    advice.emplace_back("it was still busy at the deadline; raise --timeout");
  } else if (!served && booted.survey.program_status < 0) {
    advice.emplace_back("no TCP port answers; open its shell from the snapshot, and start one");
  }
  if (!served && !booted.survey.unknown_nvram.empty()) {
    advice.push_back("give these NVRAM keys values with --shims: " +
                     report::Shorten(Printable(Join(booted.survey.unknown_nvram, " ")), 300));
  }
  return advice;
}

Json Interventions(const Booted& booted, const Settings& settings) {
  std::vector<device::Pair> all = {
      {"stand_in_kernel", "the image's kernel and modules do not run, and it cannot reboot"}};
  if (!settings.program.empty()) {
    all.push_back({"user_mode", Cat("one program runs in place of init, with ",
                                    device::DefaultLan().address, " on the LAN")});
  }
  if (!booted.watch.has_own_wan()) {
    all.push_back({"uplink", "the device set up no WAN, so it got a route and a resolver"});
  }
  if (!booted.failed_inits.empty()) {
    all.push_back({"other_init", "no better with " + Join(booted.failed_inits, ", ")});
  }
  for (const auto* more : {&booted.survey.interventions, &booted.interventions}) {
    all.insert(all.end(), more->begin(), more->end());
  }
  Json list = Json::array();
  for (const auto& [id, detail] : all) {
    list.push_back({{"id", ValidUtf8(id)}, {"detail", ValidUtf8(detail)}});
  }
  return list;
}

Json ProgramOf(const Booted& booted, const Settings& settings) {
  const device::Survey& survey = booted.survey;
  return {{"argv", settings.program},
          {"exit_code", survey.program_status < 0 ? Json() : Json(survey.program_status)},
          {"output", ValidUtf8(survey.program_output.substr(0, device::kMaxOutputBytes))},
          {"output_cut", survey.program_output.size() > device::kMaxOutputBytes}};
}

Status SaveSyscalls(sandbox::Sandbox& guest, const Path& output, Json& report) {
  const std::string log = TRY(
      GetSmallFile(guest, device::kSyscallLog, device::kMaxSyscallLogBytes + kLongestLineBytes));
  report["syscalls"] = {{"count", std::ranges::count(log, '\n')},
                        {"cut", log.size() > device::kMaxSyscallLogBytes}};
  return WriteFile(output / "syscalls.log", Printable(log, true));
}

}  // namespace

void AddFinding(Json& report, const char* id, const char* severity, const std::string& title,
                const std::string& detail) {
  report["findings"].push_back(
      {{"id", id}, {"severity", severity}, {"title", title}, {"path", ""}, {"detail", detail}});
}

Status ReportBoot(const Booted& booted, const Settings& settings, const Hints& hints,
                  const Path& output, Json& report) {
  const Watch& watch = booted.watch;
  const std::string console = ConsoleOf(*booted.guest);
  TRY(WriteFile(output / "console.log", Printable(ReplaceAll(console, "\r", ""), true)));
  std::string tail = console.substr(console.size() - std::min(console.size(), kConsoleTailBytes));
  std::erase(tail, '\r');
  report["boot"] = {{"reached", NameOf(watch.stage())},
                    {"seconds", watch.seconds()},
                    {"http_seconds", watch.http_seconds() ? Json(*watch.http_seconds()) : Json()},
                    {"settled", booted.settled},
                    {"init", booted.init},
                    {"lan", ValidUtf8(watch.lan().address)},
                    {"interventions", Interventions(booted, settings)},
                    {"crashes", ToJson(booted.survey.crashes)},
                    {"unknown_nvram", booted.survey.unknown_nvram},
                    {"advice", Advice(booted, console)},
                    {"console", Printable(tail, true)}};
  report["services"] = ToJson(booted.services);
  for (const Service& service : booted.services) {
    if (service.wan != "open") continue;
    AddFinding(report, "wan_service", "medium",
               Cat("TCP port ", service.port, " is open to the WAN"), service.process);
  }
  if (!settings.program.empty()) report["program"] = ProgramOf(booted, settings);
  if (settings.syscalls) {
    const Status saved = SaveSyscalls(*booted.guest, output, report);
    if (!saved)
      report::MarkIncomplete(report, "the system calls were lost: " + saved.error().message);
  }
  if ((watch.stage() != Stage::kService && settings.program.empty()) || !booted.usable()) {
    report::MarkIncomplete(report, Cat("the boot stopped at the stage ", NameOf(watch.stage())));
  } else if (!booted.settled) {
    report::MarkIncomplete(report, "the device had not settled when it was examined");
  }
  if (!booted.starvation.empty())
    report::MarkIncomplete(report, model::FellBehind(booted.starvation));
  for (const std::string& cut : CutsOf(booted.survey)) report::MarkIncomplete(report, cut);
  for (const auto& [id, detail] : booted.survey.interventions) {
    if (id == "wan_failed") report::MarkIncomplete(report, "its WAN could not be plugged in");
  }

  report::AddEnvironment(report, booted.environment);
  report["environment"]["shims_sha256"] = settings.shims.sha256;
  const auto link = booted.guest->Network();
  if (!link) return Fail(Fault::kLab, "the device's sandbox was taken away");
  TRY(link->SaveEvidence(output));
  report["network"] = codec::ToJson(link->Report());
  for (const std::string& problem : link->Problems()) report::MarkIncomplete(report, problem);
  ExamineEgress(settings, hints, output, report);
  return {};
}

}  // namespace blastcell::firmware
