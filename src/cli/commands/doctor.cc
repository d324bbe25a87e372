#include <fmt/core.h>

#include <algorithm>

#include "base/install.h"
#include "base/text.h"
#include "cli/checkup.h"
#include "cli/command.h"
#include "server/client/messages/server.h"

namespace blastcell::cli {
namespace {

struct DoctorDocument {
  bool ready = false;
  std::string backend;
  bool hardware_isolation = false;
  std::string isolation;
  std::vector<HostCheck> checks;
};
BOOST_DESCRIBE_STRUCT(DoctorDocument, (), (ready, backend, hardware_isolation, isolation, checks))

std::string Indented(const std::string& text) {
  return Join(Split(Printable(text, true), '\n'), "\n" + std::string(25, ' '));
}

// A remote server has its own host, of which only the back end can be seen from here.
Expected<Checkup> CheckRemote(Session& session) {
  client::Client& api = *TRY(session.Api());
  const auto server = TRY(api.Get<api::ServerInfo>("/v1/server"));
  Checkup checkup;
  checkup.checks.push_back(
      {"server", Level::kOk, Cat(Environment("BLASTCELL_API"), ", release ", server.version)});
  const auto platform = api.Get<api::Platform>("/v1/platform");
  if (!platform) {
    checkup.checks.push_back({"back end", Level::kWarning, platform.error().message,
                              "run `blastcell doctor` on the server"});
    return checkup;
  }
  const bool isolated = platform->hardware_isolation;
  checkup.platform = {platform->backend, platform->version, isolated, platform->isolation};
  checkup.checks.push_back({"back end", Level::kOk, checkup.platform->backend});
  checkup.checks.push_back(
      {"isolation", isolated ? Level::kOk : Level::kWarning, checkup.platform->isolation});
  return checkup;
}

Expected<int> Doctor(Session& session) {
  const sandbox::LabSettings settings = TRY(sandbox::LabSettingsFromEnvironment());
  const Checkup checkup =
      Environment("BLASTCELL_API").empty() ? CheckHost(settings, Say) : TRY(CheckRemote(session));
  const bool ready = std::ranges::count(checkup.checks, Level::kProblem, &HostCheck::status) == 0;
  const sandbox::Platform platform = checkup.platform.value_or(sandbox::Platform());
  const DoctorDocument document{ready, platform.backend, platform.hardware_isolation,
                                platform.isolation, checkup.checks};
  std::string text;
  for (const HostCheck& check : checkup.checks) {
    text += fmt::format("{:<9}{:<16}{}\n", codec::WordFor(check.status), check.name,
                        Indented(check.detail));
    if (!check.fix.empty()) text += fmt::format("{:>24} {}\n", "fix:", Indented(check.fix));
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
