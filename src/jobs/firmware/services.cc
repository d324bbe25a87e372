#include "jobs/firmware/services.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace blastcell::firmware {
namespace {

using namespace std::string_literals;

constexpr uint16_t kNotWeb[] = {21, 22, 23, 25, 53, 139, 445};
constexpr int kMaxRedirects = 3;

// A request that any server on that UDP port answers, if only with an error.
std::string UdpProbeFor(uint16_t port) {
  switch (port) {
    case 53:  // The address of "localhost".
      return "\x42\x43\1\0\0\1\0\0\0\0\0\0\x09localhost\0\0\1\0\1"s;
    case 69:  // A file that is not there.
      return "\0\1no-such-file\0octet\0"s;
    case 161:  // sysDescr, in SNMPv1 with the community "public".
      return "\x30\x26\2\1\0\4\6public\xa0\x19\2\1\1\2\1\0\2\1\0\x30\x0e\x30\x0c\6\x08"
             "\x2b\6\1\2\1\1\1\0\5\0"s;
    case 1900:
      return "M-SEARCH * HTTP/1.1\r\nHOST: 239.255.255.250:1900\r\nMAN: \"ssdp:discover\"\r\n"
             "MX: 1\r\nST: upnp:rootdevice\r\n\r\n";
    default:
      return "";
  }
}

// The path that an answer sends a browser on to, whatever the device calls itself.
std::string NextPath(const device::Answer& answer) {
  static const RE2 kLocation(R"((?i)\nlocation: *(?:https?://[^/\s]+)?/?([!-~]{0,500}))");
  std::string path;
  const bool moved = answer.status / 100 == 3 && RE2::PartialMatch(answer.head, kLocation, &path);
  return moved ? "/" + path : "";
}

class Prober {
 public:
  Prober(sandbox::Sandbox& guest, Deadline deadline) : guest_(guest), deadline_(deadline) {}

  // Nothing if that cannot be told.
  Expected<std::optional<Reach>> Probe(ProbedService& service, const std::string& side) const {
    const auto hears = [&](const std::string& bound) {
      return !AddressFor({.address = bound}, side).empty() || bound.starts_with("239.");
    };
    const bool is_udp = service.protocol == Protocol::kUdp;
    const device::Step knock = {is_udp ? device::Step::Kind::kUdp : device::Step::Kind::kConnect,
                                side, service.port, is_udp ? UdpProbeFor(service.port) : "",
                                is_udp ? 2000U : 3000U};
    if (is_udp && knock.payload.empty()) return std::nullopt;
    if (std::ranges::none_of(service.addresses, hears)) return Reach::kNotBound;
    if (Now() > deadline_) return std::nullopt;
    const device::Answer::Kind kind = TRY(Perform(guest_, knock)).kind;
    // Over UDP, a server that ignores us looks like a firewall.
    if (is_udp && kind != device::Answer::Kind::kAnswered) return std::nullopt;
    if (kind != device::Answer::Kind::kAnswered) return Reach::kBlocked;
    if (is_udp || !service.reachable_at.empty()) return Reach::kOpen;
    service.reachable_at = side;
    return Reach::kOpen;
  }

  Status AskForPage(ProbedService& service) const {
    if (service.reachable_at.empty() || std::ranges::count(kNotWeb, service.port) != 0) return {};
    std::string cookie;
    const auto get = [&](const std::string& path, bool tls) -> Expected<device::Answer> {
      if (Now() > deadline_) return device::Answer();
      device::Step step = HttpGet(service.reachable_at, service.port, path);
      step.tls = tls;
      if (!cookie.empty())
        step.payload.insert(step.payload.size() - 2, Cat("Cookie: ", cookie, "\r\n"));
      if (!IsWebPort(service.port)) step.timeout_ms = 5000;
      return Perform(guest_, Until(deadline_, step));
    };
    const bool tls_first = IsUsuallyTls(service.port);
    device::Answer answer = TRY(get("/", tls_first));
    // A TLS server may answer plain HTTP with 400.
    if (!answer.tls && (answer.status <= 0 || answer.status == 400)) {
      device::Answer other = TRY(get("/", !tls_first));
      if (other.tls || other.status > 0) answer = std::move(other);
    }
    if (answer.tls || answer.status > 0) service.tls = answer.tls;
    if (answer.status > 0) service.http_status = answer.status;
    static const RE2 kCookie(R"((?i)\nset-cookie: *([!-:<-~]{1,500}))");
    for (int redirects = 0; answer.status > 0; ++redirects) {
      service.start_page += Cat(answer.head, "\n\n", answer.body, "\n");
      const std::string next = NextPath(answer);
      if (next.empty() || redirects == kMaxRedirects) break;
      RE2::PartialMatch(answer.head, kCookie, &cookie);
      answer = TRY(get(next, answer.tls));
    }
    return {};
  }

 private:
  sandbox::Sandbox& guest_;
  Deadline deadline_;
};

}  // namespace

Expected<std::vector<ProbedService>> ProbeServices(sandbox::Sandbox& guest, const Watch& watch,
                                                   const device::Survey& survey,
                                                   Deadline deadline) {
  std::map<std::pair<Protocol, uint16_t>, ProbedService> by_port;
  for (const device::Listener& listener : survey.listeners) {
    const Protocol protocol = listener.protocol == "tcp" ? Protocol::kTcp : Protocol::kUdp;
    const ProbedService first = {
        {protocol, listener.port, ValidUtf8(listener.process.substr(0, 64))}};
    ProbedService& service = by_port.try_emplace({protocol, listener.port}, first).first->second;
    service.addresses.push_back(ValidUtf8(listener.address.substr(0, 64)));
  }
  const Prober prober(guest, deadline);
  // If time is short, the web server matters most.
  for (const bool web_ports : {true, false}) {
    for (auto& [_, service] : by_port) {
      if (IsWebPort(service.port) != web_ports) continue;
      if (!watch.lan().name.empty()) service.lan = TRY(prober.Probe(service, watch.lan().address));
      // The device's firewall knows nothing of our uplink, so a probe there would prove nothing.
      if (watch.has_own_wan()) service.wan = TRY(prober.Probe(service, network::kGuestAddress));
      TRY(prober.AskForPage(service));
    }
  }
  std::vector<ProbedService> services;
  services.reserve(by_port.size());
  for (auto& [_, service] : by_port) services.push_back(std::move(service));
  return services;
}

Expected<bool> OpenFirewall(sandbox::Sandbox& guest, const device::Interface& lan,
                            std::vector<ProbedService>& services, Deadline deadline) {
  const auto blocked = [](const Service& one) { return one.lan == Reach::kBlocked; };
  if (std::ranges::none_of(services, blocked)) return false;
  const std::string rule =
      Cat("iptables -I INPUT -s ", ShellQuote(Cat(lan.address, "/", lan.mask)), " -j ACCEPT");
  const device::Step step = {
      .kind = device::Step::Kind::kCommand, .payload = rule, .timeout_ms = 30000};
  if (TRY(Perform(guest, Until(deadline, step))).status != 0) return false;
  const Prober prober(guest, deadline);
  for (ProbedService& service : services) {
    if (!blocked(service) || TRY(prober.Probe(service, lan.address)) != Reach::kOpen) continue;
    service.needs.emplace_back("open_firewall");
    if (service.start_page.empty()) TRY(prober.AskForPage(service));
  }
  return true;
}

}  // namespace blastcell::firmware
