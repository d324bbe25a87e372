#include "jobs/firmware/boot.h"

#include <algorithm>

#include "base/text.h"
#include "model/kernel_log.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxReboots = 2;  // Many devices reboot once, after they have written defaults.
constexpr Millis kLeastPatience = 90s;
constexpr Millis kTimeToProbe = 20s;
constexpr Millis kLeastTimeToProbe = 5s;

Status SupplyLan(Booted& booted) {
  const device::Interface lan = device::DefaultLan();
  booted.interventions.push_back(
      {"default_lan", Cat("the device set up no LAN, so ", lan.name, " got ", lan.address)});
  booted.watch.NoteLanSupplied();
  TRY(Configure(*booted.guest, lan));
  return booted.watch.Glance();
}

Status StartWebServer(Booted& booted) {
  const std::string& program = booted.goal.web_server;
  const std::string name = Path(program).filename();
  const std::string command =
      Cat("name=", ShellQuote(name),
          "; if [ -x /etc/init.d/$name ]; then /etc/init.d/$name start; else ",
          "cd /www || cd /web; set --; [ $name = lighttpd ] && for file in /etc/$name.conf ",
          "/etc/$name/$name.conf; do [ -f $file ] && set -- -f $file; done; ", ShellQuote(program),
          " \"$@\"; fi >/dev/console 2>&1 &");
  booted.interventions.push_back({"start_web_server", "init did not start " + program});
  TRY(Perform(*booted.guest,
              {.kind = device::Step::Kind::kCommand, .payload = command, .timeout_ms = 30000}));
  return {};
}

Millis TimeToProbe(Millis timeout) { return std::min(kTimeToProbe, timeout / 10); }

bool Had(const Booted& booted, const char* intervention) {
  return std::ranges::count(booted.interventions, intervention, &Intervention::id) != 0;
}

Status Probe(Booted& booted, Deadline deadline) {
  deadline = std::max(deadline, After(kLeastTimeToProbe));
  if (booted.watch.lan().name.empty()) TRY(SupplyLan(booted));
  sandbox::LagMonitor monitor({&*booted.guest});
  booted.services = TRY(ProbeServices(*booted.guest, booted.watch, booted.survey, deadline));
  // A probe that gets no answer in time reads as `blocked`.
  const auto blocked = [](const Service& one) {
    return one.lan == Reach::kBlocked || one.wan == Reach::kBlocked;
  };
  if (booted.starvation.empty() && std::ranges::any_of(booted.services, blocked)) {
    booted.starvation = monitor.Read().Starvation(false);
  }
  // A web server that is yet to be started has to meet the firewall as it was.
  if ((!booted.LeavesWebServerAlone() || Had(booted, "start_web_server")) &&
      TRY(OpenFirewall(*booted.guest, booted.watch.lan(), booted.services, deadline))) {
    booted.interventions.push_back({"open_firewall", "the device's firewall blocked the LAN"});
  }
  booted.ran_out_of_time = Now() > deadline;
  for (ProbedService& service : booted.services) {
    if (service.reachable_at.empty()) continue;
    booted.watch.NotePortAnswered(service.http_status.has_value());
    if (Had(booted, "default_lan") && service.wan != Reach::kOpen) {
      service.needs.emplace_back("default_lan");
    }
  }
  return {};
}

Status Settle(Booted& booted, Deadline deadline, Millis patience) {
  sandbox::LagMonitor monitor({&*booted.guest});
  booted.settled = TRY(booted.watch.Settle(deadline, patience, monitor));
  booted.survey = TRY(Look(*booted.guest, true));
  if (booted.starvation.empty()) {
    booted.starvation = monitor.Read().Stall(sandbox::UsedNetwork(*booted.guest));
  }
  return {};
}

Status Explore(Booted& booted, const device::Plan& plan, Deadline deadline, Millis timeout) {
  for (;; ++booted.reboots) {
    TRY(StartDevice(*booted.guest, plan));
    TRY(Settle(booted, deadline - TimeToProbe(timeout), std::max(timeout / 3, kLeastPatience)));
    if (!booted.survey.rebooted || booted.reboots == kMaxReboots || Now() > deadline) break;
  }
  booted.unaided = booted.survey;
  return booted.survey.alive ? Probe(booted, deadline) : Status();
}

// A kernel that dies or hangs is a result.
Status UnlessItPanics(Booted& booted, const Status& done) {
  if (!done && done.error().fault == Fault::kGuestLost) {
    booted.panic = model::FindKernelPanic(ConsoleOf(*booted.guest));
  }
  if (!done && done.error().fault == Fault::kTimeout) booted.panic = "it stopped responding";
  return booted.panic.empty() ? done : Status();
}

}  // namespace

bool Booted::MeetsGoal() const {
  return std::ranges::any_of(services, [&](const Service& one) { return goal.IsMetBy(one); });
}

// One that ran and died is a result, which a second start would hide.
bool Booted::LeavesWebServerAlone() const {
  const auto is_it = [&](const auto& one) { return goal.IsWebServer(one.process); };
  const auto runs = [&](const device::Process& one) { return goal.IsWebServer(one.name); };
  return usable() && !goal.web_server.empty() && !watch.has_listened_for_web() &&
         std::ranges::none_of(survey.processes, runs) &&
         std::ranges::none_of(survey.crashes, is_it);
}

Status BootOnce(Booted& booted, const device::Plan& plan, Deadline deadline, Millis timeout) {
  if (plan.inits.empty() && plan.program.empty()) booted.watch.NoteNoInit();
  if (!plan.program.empty()) booted.watch.NoteLanSupplied();
  return UnlessItPanics(booted, Explore(booted, plan, deadline, timeout));
}

Status StartWebServerAlone(Booted& booted, Deadline deadline, Millis timeout) {
  const bool was_settled = booted.settled;
  const auto start = [&]() -> Status {
    TRY(StartWebServer(booted));
    TRY(Settle(booted, deadline - TimeToProbe(timeout), kLeastPatience));
    return booted.survey.alive ? Probe(booted, deadline) : Status();
  };
  TRY(UnlessItPanics(booted, start()));
  if (!booted.MeetsGoal()) booted.settled = was_settled;
  for (ProbedService& service : booted.services) {
    if (!service.reachable_at.empty() &&
        std::ranges::count(booted.unaided.listeners, service.port, &device::Listener::port) == 0) {
      service.needs.emplace_back("start_web_server");
    }
  }
  return {};
}

}  // namespace blastcell::firmware
