#include "jobs/firmware/services.h"

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"

namespace blastcell::firmware {
namespace {

constexpr uint16_t kNotWeb[] = {21, 22, 23, 25, 53, 139, 443, 445};

Expected<std::string> Probe(sandbox::Sandbox& guest, Service& service, const std::string& side) {
  const auto hears = [&](const std::string& bound) {
    return !AddressFor({.address = bound}, side).empty();
  };
  if (std::ranges::none_of(service.addresses, hears)) return "not_bound";
  const device::Step connect = {.address = side, .port = service.port, .timeout_ms = 3000};
  if (TRY(Perform(guest, connect)).kind != device::Answer::Kind::kAnswered) return "blocked";
  if (!service.reachable_at.empty()) return "open";
  service.reachable_at = side;
  if (std::ranges::count(kNotWeb, service.port) == 0) {
    const int status = TRY(Perform(guest, HttpGet(side, service.port))).status;
    if (status > 0) service.http_status = status;
  }
  return "open";
}

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

Expected<std::vector<Service>> ProbeServices(sandbox::Sandbox& guest, const Watch& watch,
                                             const device::Survey& survey) {
  std::map<std::pair<std::string, uint16_t>, Service> by_port;
  for (const device::Listener& listener : survey.listeners) {
    const char* protocol = listener.protocol == "tcp" ? "tcp" : "udp";
    const Service first = {protocol, listener.port, ValidUtf8(listener.process.substr(0, 64))};
    Service& service = by_port.try_emplace({protocol, listener.port}, first).first->second;
    service.addresses.push_back(ValidUtf8(listener.address.substr(0, 64)));
  }
  std::vector<Service> services;
  for (auto& [_, service] : by_port) {
    if (service.protocol == "tcp" && !watch.lan().name.empty()) {
      service.lan = TRY(Probe(guest, service, watch.lan().address));
    }
    // The device's firewall knows nothing of our uplink, so a probe there would prove nothing.
    if (service.protocol == "tcp" && watch.has_own_wan()) {
      service.wan = TRY(Probe(guest, service, network::kGuestAddress));
    }
    services.push_back(std::move(service));
  }
  return services;
}

Expected<bool> OpenFirewall(sandbox::Sandbox& guest, const device::Interface& lan,
                            std::vector<Service>& services) {
  if (std::ranges::count(services, "blocked", &Service::lan) == 0) return false;
  const std::string rule =
      Cat("iptables -I INPUT -s ", ShellQuote(Cat(lan.address, "/", lan.mask)), " -j ACCEPT");
  const device::Step step = {
      .kind = device::Step::Kind::kCommand, .payload = rule, .timeout_ms = 30000};
  if (TRY(Perform(guest, step)).status != 0) return false;
  for (Service& service : services) {
    if (service.lan == "blocked" && TRY(Probe(guest, service, lan.address)) == "open") {
      service.needs.emplace_back("open_firewall");
    }
  }
  return true;
}

Json ToJson(const std::vector<Service>& services) {
  Json list = Json::array();
  for (const Service& service : services) {
    list.push_back({{"protocol", service.protocol},
                    {"port", service.port},
                    {"process", service.process},
                    {"addresses", service.addresses},
                    {"lan", OrNull(service.lan)},
                    {"wan", OrNull(service.wan)},
                    {"http_status", service.http_status ? Json(*service.http_status) : Json()},
                    {"needs", service.needs}});
  }
  return list;
}

}  // namespace blastcell::firmware
