#include <fcntl.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "bench/bench.h"
#include "cli/command.h"
#include "cli/doctor/checkup.h"
#include "cli/doctor/conformance.h"
#include "engine/jail/devices.h"
#include "engine/vmm/host_cpu.h"
#include "server/client/messages/server.h"

namespace blastcell::cli {
namespace {

constexpr int kBenchRounds = 3;

struct DoctorFlags {
  bool full = false;
  std::string out;
};

// What a maintainer asks first. It names no host and no sample.
struct HostFacts {
  std::string blastcell;
  std::string system;
  std::string kernel;
  bool container = false;
  std::vector<std::string> cpu_features;
};
BOOST_DESCRIBE_STRUCT(HostFacts, (), (blastcell, system, kernel, container, cpu_features))

struct DoctorDocument {
  bool ready = false;
  std::string backend;
  bool hardware_isolation = false;
  std::string isolation;
  std::vector<HostCheck> checks;
  std::optional<HostFacts> host;  // These two only with --full.
  std::optional<bench::Report> bench;
};
BOOST_DESCRIBE_STRUCT(DoctorDocument, (),
                      (ready, backend, hardware_isolation, isolation, checks, host, bench))

HostFacts DescribeHost() {
  utsname names{};
  uname(&names);
  const auto system =
      RunTool({{"sh", "-c", ". /etc/os-release; echo \"$PRETTY_NAME\""}}, After(60s));
  return {std::string(Version()), std::string(Trim(system.value_or("unknown"))), names.release,
          jail::InContainer(), vmm::CpuFeatures(true)};
}

// Adds the checks that need guests, and the benchmark.
void TryGuests(Session& session, DoctorDocument& document) {
  const auto api = session.Api();
  if (!api) return document.checks.push_back({"server", Level::kProblem, api.error().message});
  std::ranges::move(CheckConformance(**api, Say), std::back_inserter(document.checks));
  if (HasProblem(document.checks)) return;
  auto report = bench::Bench::RunSuite("core", **api, kBenchRounds, Say);
  if (!report) {
    return document.checks.push_back({"benchmark", Level::kWarning, report.error().message});
  }
  std::vector<std::string> lines;
  for (const auto& [name, figure] : report->figures) {
    lines.push_back(fmt::format("{} is {:.3f} of its baseline (target {})", name,
                                report->ratios.at(name), figure.target));
  }
  document.checks.push_back({"benchmark", Level::kOk, Join(lines, "\n")});
  document.bench = std::move(*report);
}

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

std::string AsText(const DoctorDocument& document, bool has_run_guests) {
  std::string text;
  for (const HostCheck& check : document.checks) {
    text += fmt::format("{:<9}{:<16}{}\n", codec::WordFor(check.status), check.name,
                        Indented(check.detail));
    if (!check.fix.empty()) text += fmt::format("{:>24} {}\n", "fix:", Indented(check.fix));
  }
  if (document.ready) return text + "\nGuests can run here.\n";
  return text + (has_run_guests ? "\nGuests do not work as they should here.\n"
                                : "\nNo guest can run until the problems are fixed.\n");
}

Expected<int> Doctor(Session& session, const DoctorFlags& flags) {
  const bool remote = !Environment("BLASTCELL_API").empty();
  if (flags.full && remote) {
    return Fail(Fault::kBadInput,
                "--full checks this host; unset BLASTCELL_API, or run it on the server");
  }
  if (!flags.full && !flags.out.empty()) return Fail(Fault::kBadInput, "--out goes with --full");
  const Path out = flags.out.empty() ? "blastcell-doctor.json" : flags.out;
  if (flags.full) {  // Now, and not after some minutes.
    const auto writable = OpenFile(out, O_WRONLY | O_CREAT);
    if (!writable)
      return Fail(Fault::kBadInput, writable.error().message, "; name another file with --out");
  }
  const sandbox::LabSettings settings = TRY(sandbox::LabSettingsFromEnvironment());
  const Checkup checkup = remote ? TRY(CheckRemote(session)) : CheckHost(settings, Say);
  const sandbox::Platform platform = checkup.platform.value_or(sandbox::Platform());
  DoctorDocument document{false, platform.backend, platform.hardware_isolation, platform.isolation,
                          checkup.checks};
  const bool runs_guests = flags.full && !HasProblem(checkup.checks);
  if (flags.full) document.host = DescribeHost();
  if (runs_guests) TryGuests(session, document);
  document.ready = !HasProblem(document.checks);
  session.json() ? PrintJson(document) : Print(AsText(document, runs_guests));
  if (flags.full) {
    TRY(WriteFile(out, codec::Encode(document, 2) + "\n"));
    Say(Cat("wrote ", out, ", for a bug report"));
  }
  return document.ready ? kExitOk : kExitLabFailed;
}

}  // namespace

void AddDoctorCommand(Command& root) {
  Command& command = root.Add("doctor", "Check this host, and say how to fix what does not work");
  auto& flags = command.Keep<DoctorFlags>();
  command.Option("--full", flags.full, "Also test and measure real guests, for a bug report");
  command.Option("--out", flags.out, "Where --full writes, in place of blastcell-doctor.json")
      .Shown("FILE");
  command.Run([&flags](Session& session) { return Doctor(session, flags); });
}

}  // namespace blastcell::cli
