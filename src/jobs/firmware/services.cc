#include "jobs/firmware/services.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace blastcell::firmware {
namespace {

constexpr uint16_t kNotWeb[] = {21, 22, 23, 25, 53, 139, 443, 445};

Expected<Reach> Probe(sandbox::Sandbox& guest, ProbedService& service, const std::string& side) {
  const auto hears = [&](const std::string& bound) {
    return !AddressFor({.address = bound}, side).empty();
  };
  if (std::ranges::none_of(service.addresses, hears)) return Reach::kNotBound;
  const device::Step connect = {.address = side, .port = service.port, .timeout_ms = 3000};
  if (TRY(Perform(guest, connect)).kind != device::Answer::Kind::kAnswered) return Reach::kBlocked;
  if (!service.reachable_at.empty()) return Reach::kOpen;
  service.reachable_at = side;
  if (std::ranges::count(kNotWeb, service.port) == 0) {
    const int status = TRY(Perform(guest, HttpGet(side, service.port))).status;
    if (status > 0) service.http_status = status;
  }
  return Reach::kOpen;
}

}  // namespace

Expected<std::vector<ProbedService>> ProbeServices(sandbox::Sandbox& guest, const Watch& watch,
                                                   const device::Survey& survey) {
  std::map<std::pair<Protocol, uint16_t>, ProbedService> by_port;
  for (const device::Listener& listener : survey.listeners) {
    const Protocol protocol = listener.protocol == "tcp" ? Protocol::kTcp : Protocol::kUdp;
    const ProbedService first = {
        {protocol, listener.port, ValidUtf8(listener.process.substr(0, 64))}};
    ProbedService& service = by_port.try_emplace({protocol, listener.port}, first).first->second;
    service.addresses.push_back(ValidUtf8(listener.address.substr(0, 64)));
  }
  std::vector<ProbedService> services;
  for (auto& [_, service] : by_port) {
    if (service.protocol == Protocol::kTcp && !watch.lan().name.empty()) {
      service.lan = TRY(Probe(guest, service, watch.lan().address));
    }
    // The device's firewall knows nothing of our uplink, so a probe there would prove nothing.
    if (service.protocol == Protocol::kTcp && watch.has_own_wan()) {
      service.wan = TRY(Probe(guest, service, network::kGuestAddress));
    }
    services.push_back(std::move(service));
  }
  return services;
}

Expected<bool> OpenFirewall(sandbox::Sandbox& guest, const device::Interface& lan,
                            std::vector<ProbedService>& services) {
  const auto blocked = [](const Service& one) { return one.lan == Reach::kBlocked; };
  if (std::ranges::none_of(services, blocked)) return false;
  const std::string rule =
      Cat("iptables -I INPUT -s ", ShellQuote(Cat(lan.address, "/", lan.mask)), " -j ACCEPT");
  const device::Step step = {
      .kind = device::Step::Kind::kCommand, .payload = rule, .timeout_ms = 30000};
  if (TRY(Perform(guest, step)).status != 0) return false;
  for (ProbedService& service : services) {
    if (blocked(service) && TRY(Probe(guest, service, lan.address)) == Reach::kOpen) {
      service.needs.emplace_back("open_firewall");
    }
  }
  return true;
}

}  // namespace blastcell::firmware
