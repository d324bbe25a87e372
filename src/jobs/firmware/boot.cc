#include "jobs/firmware/boot.h"

#include <algorithm>

#include "base/text.h"
#include "engine/templates/base.h"
#include "jobs/clock.h"
#include "jobs/firmware/standin.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxAttempts = 3;

// Wherever there is hardware isolation, no emulator runs outside it.
Expected<StandIn::Mode> ModeFor(jobs::Context& context, const Settings& settings) {
  if (!settings.program.empty()) return StandIn::Mode::kUserMode;
  const sandbox::Platform platform = TRY(templates::ChoosePlatform(context.lab, context.progress));
  return platform.hardware_isolation || settings.nested ? StandIn::Mode::kNested
                                                        : StandIn::Mode::kDirect;
}

bool SetsNvram(const Settings& settings) {
  const auto sets = [](const Case& one) { return !one.nvram.empty(); };
  return !settings.shims.nvram.empty() || std::ranges::any_of(settings.cases.setup, sets) ||
         std::ranges::any_of(settings.cases.cases, sets);
}

Expected<device::Plan> PlanFor(jobs::Context& context, const Settings& settings, const Hints& hints,
                               const StandIn& standin) {
  const Shims& shims = settings.shims;
  device::Plan plan = {.files = shims.files, .program = settings.program};
  if (plan.program.empty()) plan.inits = shims.init.empty() ? hints.inits : std::vector{shims.init};
  for (const std::string& setting : hints.nvram) {
    const size_t equals = setting.find('=');
    plan.nvram.push_back({setting.substr(0, equals), setting.substr(equals + 1)});
  }
  plan.nvram.insert(plan.nvram.end(), shims.nvram.begin(), shims.nvram.end());
  if (settings.trust_ca) plan.authority = context.certificate;
  TRY(standin.Equip(plan, hints.uses_nvram || SetsNvram(settings), settings.syscalls));
  return plan;
}

Status Settle(Booted& booted, Deadline deadline, sandbox::LagMonitor& monitor) {
  booted.settled = TRY(booted.watch.Settle(deadline, monitor));
  booted.survey = TRY(Look(*booted.guest, true));
  return {};
}

Status SupplyLan(Booted& booted) {
  const device::Interface lan = device::DefaultLan();
  booted.interventions.push_back(
      {"default_lan", Cat("the device set up no LAN, so ", lan.name, " got ", lan.address)});
  return Configure(*booted.guest, lan);
}

Status StartWebServer(Booted& booted, const std::string& program) {
  const std::string script = ShellQuote("/etc/init.d/" + Path(program).filename().native());
  const std::string command =
      Cat("if [ -x ", script, " ]; then ", script, " start; else cd /www || cd /web; ",
          ShellQuote(program), "; fi &");
  booted.interventions.push_back({"start_web_server", "init did not start " + program});
  TRY(Perform(*booted.guest,
              {.kind = device::Step::Kind::kCommand, .payload = command, .timeout_ms = 30000}));
  return {};
}

bool Runs(const device::Survey& survey, const std::string& program) {
  return std::ranges::any_of(survey.listeners, [&](const device::Listener& listener) {
    return listener.protocol == "tcp" &&
           (listener.port == 80 || program.ends_with("/" + listener.process));
  });
}

// Lets the device settle by itself, and only then helps it along.
Status Explore(Booted& booted, const std::string& web_server, Millis timeout) {
  sandbox::LagMonitor monitor({&*booted.guest});
  TRY(Settle(booted, After(timeout), monitor));
  if (!booted.survey.alive) return {};
  const std::vector<device::Listener> unaided = booted.survey.listeners;
  const bool needs_lan = booted.watch.lan().name.empty();
  const bool needs_web = !web_server.empty() && !Runs(booted.survey, web_server);
  if (needs_lan) TRY(SupplyLan(booted));
  if (needs_web) TRY(StartWebServer(booted, web_server));
  if (needs_lan || needs_web) TRY(Settle(booted, After(timeout / 4), monitor));

  sandbox::LagMonitor probing({&*booted.guest});
  booted.services = TRY(ProbeServices(*booted.guest, booted.watch, booted.survey));
  // A probe that gets no answer in time reads as `blocked`.
  const auto blocked = [](const Service& one) {
    return one.lan == "blocked" || one.wan == "blocked";
  };
  if (std::ranges::any_of(booted.services, blocked))
    booted.starvation = probing.Read().Starvation(false);
  if (booted.starvation.empty())
    booted.starvation = monitor.Read().Stall(sandbox::UsedNetwork(*booted.guest));
  if (TRY(OpenFirewall(*booted.guest, booted.watch.lan(), booted.services))) {
    booted.interventions.push_back({"open_firewall", "the device's firewall blocked the LAN"});
  }
  for (Service& service : booted.services) {
    if (service.reachable_at.empty()) continue;
    booted.watch.Reach(Stage::kService);
    if (needs_lan && service.wan != "open") service.needs.emplace_back("default_lan");
    if (needs_web && std::ranges::count(unaided, service.port, &device::Listener::port) == 0) {
      service.needs.emplace_back("start_web_server");
    }
  }
  return {};
}

}  // namespace

Expected<Booted> Boot(jobs::Context& context, const Settings& settings, const Json& rootfs,
                      const Hints& hints, const Path& archive) {
  const Processor processor = TRY(FindProcessor(Text(rootfs, "arch"), Text(rootfs, "endian")));
  const StandIn::Mode mode = TRY(ModeFor(context, settings));
  const StandIn standin = TRY(StandIn::Fetch(processor, mode, context.progress));
  const sandbox::SnapshotPtr lab = TRY(context.catalog.Resolve(kLabTemplate, context.progress));
  const jobs::Clock clock = TRY(jobs::Clock::FromOptions(context.options));
  const Millis timeout = std::chrono::seconds(settings.boot_seconds);
  device::Plan plan = TRY(PlanFor(context, settings, hints, standin));
  const std::string web_server = plan.program.empty() ? hints.web_server : "";
  std::optional<Booted> best;
  std::vector<std::string> tried;
  for (;; plan.inits.erase(plan.inits.begin())) {
    sandbox::Options options = {.ttl = kMaxAttempts * 2 * timeout + 1h,
                                .metadata = {{"job", context.id}},
                                .network = settings.network,
                                .patience = 10min,
                                .progress = context.progress};
    clock.Apply(*lab, options);
    tried.push_back(plan.inits.empty() ? "" : plan.inits[0]);
    context.progress(Cat("booting ", processor.name, " ",
                         plan.program.empty() ? tried.back() : plan.program[0]));
    const Deadline start = Now();
    const sandbox::SandboxPtr guest = TRY(standin.Boot(context.lab, options));
    Booted booted = {{context.lab, guest}, options, {context, *guest, start}, tried.back()};
    TRY(StartDevice(*guest, archive, plan));
    if (const Status explored = Explore(booted, web_server, timeout); !explored) {
      if (explored.error().fault == Fault::kGuestLost) booted.panic = PanicIn(ConsoleOf(*guest));
      if (booted.panic.empty()) return Failure(explored.error());
    }
    if (!best || booted.watch.stage() > best->watch.stage()) best.emplace(std::move(booted));
    if (best->watch.stage() == Stage::kService || plan.inits.size() <= 1 ||
        tried.size() == kMaxAttempts || context.request() != model::Request::kNone) {
      std::erase(tried, best->init);
      best->failed_inits = tried;
      best->environment = TRY(standin.Environment(*best->guest));
      return std::move(*best);
    }
  }
}

}  // namespace blastcell::firmware
