#include "firmware/boot.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "firmware/standin.h"
#include "report/clock.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxAttempts = 3;

device::Plan PlanFor(jobs::Context& context, const Settings& settings, const Hints& hints) {
  const Shims& shims = settings.shims;
  device::Plan plan = {.inits = shims.init.empty() ? hints.inits : std::vector{shims.init},
                       .with_nvram = hints.uses_nvram || !shims.nvram.empty(),
                       .files = shims.files};
  for (const std::string& setting : hints.nvram) {
    const size_t equals = setting.find('=');
    plan.nvram.push_back({setting.substr(0, equals), setting.substr(equals + 1)});
  }
  plan.nvram.insert(plan.nvram.end(), shims.nvram.begin(), shims.nvram.end());
  if (settings.trust_ca) plan.authority = context.lab.internet().certificate();
  return plan;
}

Status Settle(Booted& booted, Deadline deadline) {
  booted.settled = TRY(booted.watch.Settle(deadline));
  booted.survey = TRY(Look(*booted.guest, true));
  return {};
}

Status SupplyLan(Booted& booted) {
  // The last port is the least likely to be in one of the device's bridges.
  const device::Interface lan = {"eth3", 0, "192.168.1.1", "255.255.255.0"};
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
Status Explore(Booted& booted, const Hints& hints, Millis timeout) {
  TRY(Settle(booted, After(timeout)));
  if (!booted.survey.alive) return {};
  const std::vector<device::Listener> unaided = booted.survey.listeners;
  const bool needs_lan = booted.watch.lan().name.empty();
  const bool needs_web = !hints.web_server.empty() && !Runs(booted.survey, hints.web_server);
  if (needs_lan) TRY(SupplyLan(booted));
  if (needs_web) TRY(StartWebServer(booted, hints.web_server));
  if (needs_lan || needs_web) TRY(Settle(booted, After(timeout / 4)));

  booted.services = TRY(ProbeServices(*booted.guest, booted.watch, booted.survey));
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
  const StandIn standin =
      TRY(StandIn::Fetch(Text(rootfs, "arch"), Text(rootfs, "endian"), context.progress));
  const sandbox::SnapshotPtr lab = TRY(context.catalog.Resolve(kLabTemplate, context.progress));
  const report::Clock clock = TRY(report::Clock::FromOptions(context.options));
  const Millis timeout = std::chrono::seconds(settings.boot_seconds);
  device::Plan plan = PlanFor(context, settings, hints);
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
    context.progress(Cat("booting ", standin.machine.arch, " ", tried.back()));
    const Deadline start = Now();
    const sandbox::SandboxPtr guest = TRY(standin.Boot(context.lab, options));
    Booted booted = {{context.lab, guest}, options, {context, *guest, start}, tried.back()};
    TRY(StartDevice(*guest, archive, plan));
    if (const Status explored = Explore(booted, hints, timeout); !explored) {
      if (explored.error().fault == Fault::kGuestLost) booted.panic = PanicIn(ConsoleOf(*guest));
      if (booted.panic.empty()) return Failure(explored.error());
    }
    if (!best || booted.watch.stage() > best->watch.stage()) best.emplace(std::move(booted));
    if (best->watch.stage() == Stage::kService || plan.inits.size() <= 1 ||
        tried.size() == kMaxAttempts || context.request() != jobs::Request::kNone) {
      std::erase(tried, best->init);
      best->failed_inits = tried;
      return std::move(*best);
    }
  }
}

}  // namespace blastcell::firmware
