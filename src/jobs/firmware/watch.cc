#include "jobs/firmware/watch.h"

#include <algorithm>
#include <cmath>
#include <thread>

namespace blastcell::firmware {
namespace {

constexpr Millis kInterval = 700ms;
constexpr Millis kCalmWithService = 8s;
constexpr Millis kCalmWithout = 20s;  // Boot scripts sleep.

bool IsWan(const device::Interface& one) { return one.address == network::kGuestAddress; }

// Clients open and close high UDP ports all the time.
std::vector<device::Listener> Servers(const device::Survey& survey) {
  std::vector<device::Listener> servers = survey.listeners;
  std::erase_if(servers, [](const device::Listener& one) {
    return one.protocol == "udp" && one.port >= kFirstEphemeralPort;
  });
  return servers;
}

}  // namespace

std::string AddressFor(const device::Listener& listener, const std::string& side) {
  const bool any = listener.address == "0.0.0.0" || listener.address == "::";
  return any || listener.address == side ? side : "";
}

Expected<bool> Watch::Settle(Deadline deadline, sandbox::LagMonitor& monitor) {
  const auto device_time = [&] { return Now() - monitor.Lost(); };
  Millis pause = kInterval;
  for (Deadline calm_since = device_time(); Now() < deadline; std::this_thread::sleep_for(pause)) {
    TRY(context_->CheckCancelled());
    const Deadline asked = Now();
    const device::Survey before = std::exchange(survey_, TRY(Look(*guest_, false)));
    // On a slow machine, our own looks must not be what keeps it busy.
    pause = std::clamp(std::chrono::duration_cast<Millis>(2 * (Now() - asked)), kInterval,
                       kCalmWithService);
    if (!survey_.alive) return true;
    now_.init_runs = true;
    Record();
    TRY(FollowLan());
    now_.has_lan = !lan_.name.empty();
    now_.has_own_wan = has_own_wan();
    Record();
    if (survey_.program_gone) return true;
    TRY(Knock());
    if (context_->request() == model::Request::kFinish) return false;
    const bool busy =
        2 * (survey_.busy_ticks - before.busy_ticks) > survey_.all_ticks - before.all_ticks;
    if (busy || survey_.interfaces != before.interfaces || Servers(survey_) != Servers(before)) {
      calm_since = device_time();
    }
    if (device_time() - calm_since > (now_.port_answered ? kCalmWithService : kCalmWithout)) {
      return true;
    }
  }
  return false;
}

void Watch::NotePortAnswered() {
  now_.port_answered = true;
  Record();
}

void Watch::Record() {
  if (!observations_.empty() && observations_.back() == now_) return;
  const Stage before = stage();
  now_.seconds = std::round(MillisSince(start_) / 100) / 10;
  observations_.push_back(now_);
  if (const Stage reached = stage(); reached != before) {
    context_->Tell({.text = Cat("reached ", codec::WordFor(reached), " after ",
                                std::lround(now_.seconds), " s")});
  }
}

bool Watch::has_own_wan() const {
  return std::ranges::any_of(survey_.interfaces, [](const device::Interface& one) {
    return IsWan(one) && one.name != "uplink";
  });
}

Status Watch::FollowLan() {
  device::Interface best;
  for (const device::Interface& one : survey_.interfaces) {
    if (IsWan(one) || one.mask == "255.255.255.255") continue;
    if (best.name.empty() || (one.name.starts_with("br") && !best.name.starts_with("br")))
      best = one;
  }
  if (best == lan_) return {};
  const Status attached = best.name.empty() ? Status() : Attach(*guest_, best);
  // The interface may have gone again, or be of a kind that takes no cable, such as a tunnel.
  if (!attached && attached.error().fault != Fault::kLab) return Failure(attached.error());
  lan_ = attached ? best : device::Interface();
  return {};
}

// Times the first answers. The full probe comes once the firewall has settled too.
Status Watch::Knock() {
  for (const device::Listener& listener : survey_.listeners) {
    const std::string address = AddressFor(listener, lan_.address);
    if (listener.protocol != "tcp" || address.empty()) continue;
    const bool is_web = !now_.http_answered && (listener.port == 80 || listener.port == 8080);
    if (!is_web && now_.port_answered) continue;
    const device::Step connect = {.address = address, .port = listener.port, .timeout_ms = 300};
    if (TRY(Perform(*guest_, connect)).kind != device::Answer::Kind::kAnswered) continue;
    NotePortAnswered();
    if (is_web && TRY(Perform(*guest_, HttpGet(address, listener.port))).status > 0) {
      now_.http_answered = true;
      Record();
    }
  }
  return {};
}

}  // namespace blastcell::firmware
