#include <fmt/core.h>

#include <algorithm>

#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/checkup.h"
#include "cli/command.h"

namespace blastcell::cli {
namespace {

using Level = Finding::Level;

const char* NameOf(Level level) {
  return level == Level::kOk ? "ok" : level == Level::kWarning ? "warning" : "problem";
}

std::string Indented(const std::string& text) {
  return Join(Split(Printable(text, true), '\n'), "\n" + std::string(25, ' '));
}

// A remote server has its own host, of which only the back end can be seen from here.
Expected<Checkup> CheckRemote(Session& session) {
  client::Client& api = *TRY(session.Api());
  const Json server = TRY(api.Get("/v1/server"));
  Checkup checkup;
  checkup.findings.push_back(
      {"server", Level::kOk,
       Cat(Environment("BLASTCELL_API"), ", release ", Text(server, "version"))});
  const auto platform = api.Get("/v1/platform");
  if (!platform) {
    checkup.findings.push_back({"back end", Level::kWarning, platform.error().message,
                                "run `blastcell doctor` on the server"});
    return checkup;
  }
  const bool isolated = Flag(*platform, "hardware_isolation");
  checkup.platform = {Text(*platform, "backend"), Text(*platform, "version"), isolated,
                      Text(*platform, "isolation")};
  checkup.findings.push_back({"back end", Level::kOk, checkup.platform->backend});
  checkup.findings.push_back(
      {"isolation", isolated ? Level::kOk : Level::kWarning, checkup.platform->isolation});
  return checkup;
}

Expected<int> Doctor(Session& session) {
  const sandbox::LabSettings settings = TRY(sandbox::LabSettingsFromEnvironment());
  const Checkup checkup =
      Environment("BLASTCELL_API").empty() ? CheckHost(settings, Say) : TRY(CheckRemote(session));
  const bool ready = std::ranges::count(checkup.findings, Level::kProblem, &Finding::level) == 0;
  const sandbox::Platform platform = checkup.platform.value_or(sandbox::Platform());
  Json document = {{"ready", ready},
                   {"backend", platform.backend},
                   {"hardware_isolation", platform.hardware_isolation},
                   {"isolation", platform.isolation}};
  std::string text;
  for (const Finding& finding : checkup.findings) {
    document["checks"].push_back({{"name", finding.name},
                                  {"status", NameOf(finding.level)},
                                  {"detail", finding.detail},
                                  {"fix", finding.fix}});
    text += fmt::format("{:<9}{:<16}{}\n", NameOf(finding.level), finding.name,
                        Indented(finding.detail));
    if (!finding.fix.empty()) text += fmt::format("{:>24} {}\n", "fix:", Indented(finding.fix));
  }
  session.json() ? PrintJson(document)
                 : Print(text + (ready ? "\nGuests can run here.\n"
                                       : "\nNo guest can run until the problems are fixed.\n"));
  return ready ? kExitOk : kExitLabFailed;
}

}  // namespace

void AddDoctorCommand(Command& root) {
  root.Add("doctor", "Check this host, and say how to fix what does not work").Run(Doctor);
}

}  // namespace blastcell::cli
