#include "jobs/firmware/watch.h"

#include <algorithm>
#include <cmath>
#include <thread>

#include "jobs/firmware/judge/repairs.h"

namespace blastcell::firmware {
namespace {

constexpr Millis kInterval = 700ms;
constexpr Millis kCalm = 8s;
constexpr Millis kCalmWithout = 20s;        // Boot scripts sleep.
constexpr Millis kCalmWhileStarting = 45s;  // Some web servers set the whole device up first.
constexpr Millis kCalmWhileNamedPortIsShut = 2h;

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

Status Watch::Glance() {
  survey_ = TRY(Look(*guest_, false));
  if (!survey_.alive) {
    lan_ = {};
    answered_.clear();
    return {};
  }
  now_.init_runs = has_init_;
  Record();
  TRY(FollowLan());
  now_.has_lan = !lan_.name.empty() && !lan_is_ours_;
  now_.has_own_wan = has_own_wan();
  Record();
  return {};
}

Expected<bool> Watch::Settle(Deadline deadline, Millis patience, sandbox::LagMonitor& monitor) {
  const auto device_time = [&] { return Now() - monitor.Lost(); };
  Deadline changed = device_time();
  Deadline calm_since = changed;
  Deadline unmet = changed;
  Millis enough = kCalm;
  for (Millis pause{}; Now() + pause < deadline;) {
    std::this_thread::sleep_for(pause);
    TRY(context_->CheckCancelled());
    const Deadline asked = Now();
    const device::Survey before = survey_;
    TRY(Glance());
    // On a slow machine, our own looks must not be what keeps it busy.
    pause = std::clamp(std::chrono::duration_cast<Millis>(2 * (Now() - asked)), kInterval, kCalm);
    if (!survey_.alive || survey_.program_gone) return true;
    TRY(Knock(deadline));
    if (context_->request() == model::Request::kFinish) return false;
    if (survey_.interfaces != before.interfaces || Servers(survey_) != Servers(before)) {
      changed = calm_since = device_time();
      enough = kCalm;
    }
    if (2 * (survey_.busy_ticks - before.busy_ticks) > survey_.all_ticks - before.all_ticks) {
      calm_since = device_time();
      if (calm_since - changed > patience) return false;
    }
    if (!GoalIsMet()) {
      unmet = device_time();
    } else if (enough = kCalm; device_time() - unmet > patience * 3 / 5) {
      return false;
    }
    if (device_time() - calm_since <= enough) continue;
    if (GoalIsMet()) return true;
    const Millis most = TRY(PatienceWithoutGoal());
    if (device_time() - calm_since > most) return true;
    enough = std::min(enough + kCalm / 2, most);
  }
  return false;
}

bool Watch::GoalIsMet() const {
  return std::ranges::any_of(survey_.listeners, [&](const device::Listener& listener) {
    const auto service = answered_.find(listener.port);
    return listener.protocol == "tcp" && service != answered_.end() &&
           goal_.IsMetBy(service->second);
  });
}

// How long a calm device may yet surprise us.
Expected<Millis> Watch::PatienceWithoutGoal() {
  if (goal_.port != 0) return kCalmWhileNamedPortIsShut;
  const device::Survey closely = TRY(Look(*guest_, true));
  const auto is_web = [&](const device::Listener& one) {
    return one.protocol == "tcp" && IsWebPort(one.port) && !goal_.web_server.empty();
  };
  if (std::ranges::any_of(closely.listeners, is_web)) return kCalm;
  if (IsHeldUp(closely)) return kCalmWithout;
  const auto is_starting = [&](const device::Process& one) { return goal_.IsWebServer(one.name); };
  return std::ranges::any_of(closely.processes, is_starting) ? kCalmWhileStarting : kCalmWithout;
}

void Watch::NotePortAnswered(bool with_http) {
  now_.http_answered = now_.http_answered || with_http;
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
Status Watch::Knock(Deadline deadline) {
  for (const device::Listener& listener : survey_.listeners) {
    if (listener.protocol != "tcp") continue;
    const bool is_web = IsWebPort(listener.port);
    has_listened_for_web_ = has_listened_for_web_ || is_web;
    const std::string address = AddressFor(listener, lan_.address);
    const bool matters = (is_web && !now_.http_answered) || !GoalIsMet();
    const auto known = answered_.find(listener.port);
    const bool is_done = known != answered_.end() && (!is_web || known->second.http_status);
    if (address.empty() || !matters || is_done || Now() > deadline) continue;
    const device::Step connect = {.address = address, .port = listener.port, .timeout_ms = 300};
    if (TRY(Perform(*guest_, connect)).kind != device::Answer::Kind::kAnswered) continue;
    NotePortAnswered(false);
    Service& service = answered_[listener.port] = {.port = listener.port, .lan = Reach::kOpen};
    if (!is_web) continue;
    device::Step get = HttpGet(address, listener.port);
    get.tls = IsUsuallyTls(listener.port);
    if (const int status = TRY(Perform(*guest_, Until(deadline, get))).status; status > 0) {
      service.http_status = status;
      NotePortAnswered(true);
    }
  }
  return {};
}

}  // namespace blastcell::firmware
