#include "jobs/firmware/judge/traffic.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.h"
#include "codec/codec.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kShortestSecret = 6;  // Anything shorter turns up by chance.
constexpr size_t kMaxSecrets = 200;
constexpr size_t kMaxSearchedBytes = 32 << 20;

bool NamesASecret(const std::string& key) {
  constexpr std::array kWords = {"serial", "ssid", "pass", "psk", "secret", "hwaddr", "macaddr"};
  const std::string lower = Lower(key);
  return std::ranges::any_of(
      kWords, [&](const char* word) { return lower.find(word) != std::string::npos; });
}

// What each value, in lower case, is.
std::map<std::string, std::string> SecretsIn(const std::vector<device::Pair>& settings,
                                             Judgement& judgement) {
  std::map<std::string, std::string> secrets;
  for (const char* separator : {":", "-", "", "%3a"}) {
    secrets[ReplaceAll(device::kMacPrefix, ":", separator)] = "its MAC address";
  }
  bool left_some_out = false;
  for (const auto& [key, value] : settings) {
    if (value.size() < kShortestSecret || !NamesASecret(key)) continue;
    if (secrets.size() < kMaxSecrets || secrets.contains(Lower(value))) {
      secrets[Lower(value)] = "its " + key;
    } else {
      left_some_out = true;
    }
  }
  if (left_some_out) {
    judgement.problems.push_back(
        Cat("its traffic was searched for only ", kMaxSecrets, " of its secrets"));
  }
  return secrets;
}

// Where one entry of the network's record went.
struct Destination {
  std::vector<std::string_view> names;  // The best first. Any may be empty.
  std::string_view service;
  std::optional<std::string> body_sha256;  // Of what was sent there.

  [[nodiscard]] std::string Peer() const {
    for (const std::string_view name : names) {
      if (!name.empty()) return std::string(name);
    }
    return std::string(service.empty() ? "a mail or chat server" : service);
  }
};

Destination DestinationOf(const model::Lookup& one) { return {{one.name}}; }
Destination DestinationOf(const model::HttpExchange& one) {
  return {{one.host}, "", one.body_sha256};
}
Destination DestinationOf(const model::Connection& one) {
  return {{one.name, one.server_name, one.address}, one.service, one.data_sha256};
}
Destination DestinationOf(const model::Mail& one) { return {{}, "", one.message_sha256}; }
Destination DestinationOf(const model::IrcSession& /*unused*/) { return {}; }
Destination DestinationOf(const model::Login& one) { return {{}, one.service}; }
Destination DestinationOf(const model::Transfer& one) {
  return {{}, one.service, one.content_sha256};
}
Destination DestinationOf(const model::ServiceMessage& one) { return {{}, one.service}; }

void FindCarelessTls(const model::Traffic& traffic, Judgement& judgement) {
  std::set<std::string> peers;
  for (const model::Connection& connection : traffic.connections) {
    if (!connection.tls || connection.service.empty()) continue;
    const std::string peer = DestinationOf(connection).Peer();
    if (!peers.insert(peer).second) continue;
    judgement.findings.push_back(
        {{"accepts_any_certificate", "Accepted an untrusted certificate from " + peer,
          model::Severity::kHigh}});
  }
}

class SecretSearch {
 public:
  SecretSearch(const std::vector<device::Pair>& settings, const BodyLookup& body_of,
               Judgement& judgement)
      : secrets_(SecretsIn(settings, judgement)), body_of_(body_of), judgement_(judgement) {}

  // `list` is the entries' name in a report.
  template <typename Entry>
  void Through(const char* list, const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) Examine(list, codec::ViewOf(entry), DestinationOf(entry));
  }

 private:
  void Examine(const char* list, codec::View entry, const Destination& to) {
    // DHCP has to name its sender.
    if (to.service == "dhcp" || searched_ > kMaxSearchedBytes) return;
    const std::string sent =
        Lower(codec::Encode(entry) + (to.body_sha256 ? body_of_(*to.body_sha256) : ""));
    searched_ += sent.size();
    if (searched_ > kMaxSearchedBytes) {
      judgement_.problems.push_back(Cat("only the first ", FormatSize(kMaxSearchedBytes),
                                        " of its traffic were searched for secrets"));
      return;
    }
    for (const auto& [value, what] : secrets_) {
      if (sent.find(value) == std::string::npos) continue;
      const std::string title = Cat("Sent ", what, " to ", to.Peer());
      if (!titles_.insert(title).second) continue;
      judgement_.findings.push_back({{"sent_home", title, model::Severity::kMedium},
                                     "",
                                     Cat("In the network's ", list, ".")});
    }
  }

  std::map<std::string, std::string> secrets_;
  const BodyLookup& body_of_;
  Judgement& judgement_;
  std::set<std::string> titles_;
  size_t searched_ = 0;
};

}  // namespace

Judgement JudgeTraffic(const model::Traffic& traffic, const DeviceKnowledge& knowledge,
                       const BodyLookup& body_of) {
  Judgement judgement;
  if (!knowledge.trusts_lab) FindCarelessTls(traffic, judgement);
  SecretSearch search(knowledge.settings, body_of, judgement);
  search.Through("dns", traffic.dns);
  search.Through("http", traffic.http);
  search.Through("connections", traffic.connections);
  search.Through("smtp", traffic.smtp);
  search.Through("irc", traffic.irc);
  search.Through("credentials", traffic.credentials);
  search.Through("transfers", traffic.transfers);
  search.Through("messages", traffic.messages);
  return judgement;
}

}  // namespace blastcell::firmware
