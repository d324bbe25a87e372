#include "jobs/firmware/boot.h"

#include <algorithm>

#include "base/text.h"
#include "engine/templates/base.h"
#include "jobs/firmware/unpack.h"
#include "model/kernel_log.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxInits = 3;

// Wherever there is hardware isolation, no emulator runs outside it.
Expected<StandIn::Mode> ModeFor(jobs::Context& context, const Settings& settings) {
  if (!settings.options.program.empty()) return StandIn::Mode::kUserMode;
  const sandbox::Platform platform = TRY(templates::ChoosePlatform(context.lab, context.progress));
  return platform.hardware_isolation || settings.options.nested ? StandIn::Mode::kNested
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
  device::Plan plan = {.files = shims.files, .program = settings.options.program};
  if (plan.program.empty()) plan.inits = shims.init.empty() ? hints.inits : std::vector{shims.init};
  std::ranges::transform(hints.nvram, std::back_inserter(plan.nvram), SplitSetting);
  plan.nvram.insert(plan.nvram.end(), shims.nvram.begin(), shims.nvram.end());
  if (settings.options.trust_ca) plan.authority = context.certificate;
  TRY(standin.Equip(plan, hints.uses_nvram || SetsNvram(settings), settings.options.syscalls));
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
    return one.lan == Reach::kBlocked || one.wan == Reach::kBlocked;
  };
  if (std::ranges::any_of(booted.services, blocked))
    booted.starvation = probing.Read().Starvation(false);
  if (booted.starvation.empty())
    booted.starvation = monitor.Read().Stall(sandbox::UsedNetwork(*booted.guest));
  if (TRY(OpenFirewall(*booted.guest, booted.watch.lan(), booted.services))) {
    booted.interventions.push_back({"open_firewall", "the device's firewall blocked the LAN"});
  }
  for (ProbedService& service : booted.services) {
    if (service.reachable_at.empty()) continue;
    booted.watch.NotePortAnswered();
    if (needs_lan && service.wan != Reach::kOpen) service.needs.emplace_back("default_lan");
    if (needs_web && std::ranges::count(unaided, service.port, &device::Listener::port) == 0) {
      service.needs.emplace_back("start_web_server");
    }
  }
  return {};
}

}  // namespace

Expected<Booted> BootDevice(jobs::Context& context, const Settings& settings,
                            const Processor& processor, const Hints& hints, const Path& archive) {
  const StandIn::Mode mode = TRY(ModeFor(context, settings));
  const StandIn standin = TRY(StandIn::Fetch(processor, mode, context.progress));
  const sandbox::SnapshotPtr lab = TRY(context.catalog.Resolve(kLabTemplate, context.progress));
  const Millis timeout = std::chrono::seconds(settings.options.timeout);
  const jobs::GuestSpec spec = {
      .ttl = kMaxInits * 2 * timeout + 1h, .network = settings.network, .clock = settings.clock};
  device::Plan plan = TRY(PlanFor(context, settings, hints, standin));
  const std::string web_server = plan.program.empty() ? hints.web_server : "";
  std::optional<Booted> best;
  std::vector<std::string> tried;
  for (;; plan.inits.erase(plan.inits.begin())) {
    tried.push_back(plan.inits.empty() ? "" : plan.inits[0]);
    context.Tell({.text = Cat("booting ", processor.name, " ",
                              plan.program.empty() ? tried.back() : plan.program[0])});
    const Deadline start = Now();
    jobs::Guest guest = TRY(standin.Boot(context, jobs::PlanGuest(context, spec, *lab)));
    const Watch watch(context, *guest, start);
    Booted booted = {std::move(guest), watch, tried.back()};
    TRY(StartDevice(*booted.guest, archive, plan));
    if (const Status explored = Explore(booted, web_server, timeout); !explored) {
      if (explored.error().fault == Fault::kGuestLost) {
        booted.panic = model::FindKernelPanic(ConsoleOf(*booted.guest));
      }
      if (booted.panic.empty()) return Failure(explored.error());
    }
    if (!best || booted.watch.stage() > best->watch.stage()) best.emplace(std::move(booted));
    if (best->watch.stage() == Stage::kService || plan.inits.size() <= 1 ||
        tried.size() == kMaxInits || context.request() != model::Request::kNone) {
      std::erase(tried, best->init);
      best->failed_inits = tried;
      best->stand_in = TRY(standin.Describe(*best->guest));
      return std::move(*best);
    }
  }
}

}  // namespace blastcell::firmware
