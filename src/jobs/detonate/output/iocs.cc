#include "jobs/detonate/output/iocs.h"

#include <re2/re2.h>

#include <set>

#include "base/json.h"
#include "base/text.h"
#include "engine/network/protocol.h"

namespace blastcell::detonate {
namespace {

class Iocs {
 public:
  void Exclude(std::string value) { seen_.insert(std::move(value)); }
  [[nodiscard]] bool IsMadeUp(const std::string& host) const { return made_up.contains(host); }

  void Add(const char* type, const std::string& value, const std::string& context) {
    if (value.empty() || IsMadeUp(value) || !seen_.insert(value).second) return;
    list.push_back({{"type", type}, {"value", value}, {"context", context}});
  }

  std::set<std::string> made_up;  // Hosts, addresses and hashes.
  Json list = Json::array();

 private:
  std::set<std::string> seen_;
};

bool IsDomain(const std::string& name) {
  static const RE2 kDomain(
      R"(([a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?\.)+[a-z][a-z0-9-]{0,61}[a-z0-9])");
  return RE2::FullMatch(name, kDomain) && !name.ends_with(".arpa");
}

// The guest's own networks, and addresses that mean the same everywhere.
bool IsLocal(const std::string& address) {
  static const RE2 kLocal(
      R"((10\.0\.2\.|fd00:2:|127\.|0\.|22[4-9]\.|2[3-5]\d\.|fe80:|ff..:).*|::1?)");
  return RE2::FullMatch(address, kLocal);
}

void AddNetwork(Iocs& iocs, const Json& network) {
  static const RE2 kMailbox(R"([A-Za-z0-9._%+-]+@([A-Za-z0-9-]+\.)+[A-Za-z]{2,})");
  static const RE2 kHost(R"(\[([0-9a-f:.]+)\](?::\d+)?|([^:/\s]+)(?::\d+)?)");
  for (const Json& entry : Member(network, "dns")) {
    const std::string name = Lower(Text(entry, "name"));
    if (IsDomain(name)) iocs.Add("domain", name, "looked up");
  }
  for (const Json& entry : Member(network, "http")) {
    const std::string host = Lower(Text(entry, "host"));
    std::string six;
    std::string name;
    if (!RE2::FullMatch(host, kHost, &six, &name) || iocs.IsMadeUp(six + name) ||
        IsLocal(six + name))
      continue;
    const int64_t port = Integer(entry, "port");
    const bool tls = Flag(entry, "tls");
    const bool plain = port == 0 || port == (tls ? 443 : 80);
    const std::string path = Text(entry, "path");
    const bool cut = path.size() >= network::kMaxTextBytes && path.ends_with("...");
    iocs.Add("url",
             Cat(tls ? "https://" : "http://", six.empty() ? name : Cat('[', six, ']'),
                 plain ? "" : Cat(':', port), Printable(path)),
             Cat(Text(entry, "method"), " request", cut ? ", whose path was cut" : ""));
  }
  for (const Json& entry : Member(network, "connections")) {
    const std::string address = Text(entry, "address");
    if (IsLocal(address)) continue;
    iocs.Add(address.find(':') == std::string::npos ? "ipv4" : "ipv6", address,
             Cat(Text(entry, "protocol"), " port ", Integer(entry, "port")));
  }
  for (const Json& entry : Member(network, "smtp")) {
    for (const std::string& recipient : Texts(entry, "to")) {
      if (RE2::FullMatch(recipient, kMailbox)) iocs.Add("email", recipient, "mail recipient");
    }
  }
}

// A file that mostly holds the guest's own content has a hash that no other machine will see.
bool IsOwnWork(const Json& file) {
  const std::string path = Text(file, "path");
  const bool is_new = Text(file, "change") == "created" || Flag(file, "transient");
  return is_new && Integer(file, "size") > 0 && !path.starts_with("/var/lib/dpkg/") &&
         !path.starts_with("/var/log/") && !path.starts_with("/var/spool/") &&
         path.find("/__pycache__/") == std::string::npos && !path.ends_with("/.wget-hsts");
}

}  // namespace

Json FindIocs(const Json& report, const std::string& hostname,
              const std::map<std::string, std::string>& placed) {
  Iocs iocs;
  iocs.Add("sha256", Text(Member(report, "sample"), "sha256"), "the sample");
  iocs.made_up = {hostname, "localhost"};
  for (const auto& [path, sha256] : placed) iocs.Exclude(sha256);
  const Json& network = Member(report, "network");
  for (const std::string& link : Texts(network, "links")) iocs.made_up.insert(link);
  for (const Json& entry : Member(network, "dns")) {
    for (const std::string& answer : Texts(entry, "answers")) iocs.made_up.insert(answer);
  }
  for (const Json& entry : Member(network, "connections")) {
    if (Flag(entry, "address_made_up")) iocs.made_up.insert(Text(entry, "address"));
    iocs.made_up.insert(Text(entry, "reply_sha256"));
  }
  for (const Json& entry : Member(network, "http")) {
    if (Flag(entry, "response_made_up")) iocs.made_up.insert(Text(entry, "response_sha256"));
  }
  for (const Json& entry : Member(network, "transfers")) {
    if (Text(entry, "direction") == "download") iocs.made_up.insert(Text(entry, "content_sha256"));
  }
  AddNetwork(iocs, network);
  for (const Json& file : Member(report, "files")) {
    if (IsOwnWork(file)) iocs.Add("sha256", Text(file, "sha256"), Text(file, "path"));
  }
  return iocs.list;
}

}  // namespace blastcell::detonate
