#include "jobs/detonate/judge/iocs.h"

#include <re2/re2.h>

#include <set>

#include "base/text.h"
#include "behaviour/rules/routine.h"

namespace blastcell::detonate {
namespace {

class Iocs {
 public:
  void Exclude(std::string value) { seen_.insert(std::move(value)); }
  [[nodiscard]] bool IsMadeUp(const std::string& host) const { return made_up.contains(host); }

  void Add(IocType type, const std::string& value, const std::string& context, bool detect = true) {
    if (value.empty() || IsMadeUp(value) || !seen_.insert(value).second) return;
    list.push_back({type, value, context, detect});
  }

  std::set<std::string> made_up;  // Hosts, addresses and hashes.
  std::vector<Ioc> list;

 private:
  std::set<std::string> seen_;
};

bool IsDomain(const std::string& name) {
  static const RE2 kDomain(
      R"(([a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?\.)+[a-z][a-z0-9-]{0,61}[a-z0-9])");
  return RE2::FullMatch(name, kDomain) && !name.ends_with(".arpa");
}

// Everybody uses these, so only a whole URL on one of them says anything.
bool IsShared(const std::string& host) {
  static const RE2 kShared(
      R"((.*\.)?(corp\.example|(google|googleapis|cloudflare|microsoft|amazonaws|ubuntu|github|)"
      R"(githubusercontent|gitlab|pastebin|discord|slack|dropbox|icanhazip)\.com|)"
      R"((debian|pypi|pythonhosted|npmjs|telegram|ipify|ntp|wikipedia)\.org|ifconfig\.\w+|ipinfo\.io))");
  return RE2::FullMatch(host, kShared);
}

// The guest's own networks, and addresses that mean the same everywhere.
bool IsLocal(const std::string& address) {
  static const RE2 kLocal(
      R"((10\.0\.2\.|fd00:2:|127\.|0\.|22[4-9]\.|2[3-5]\d\.|fe80:|ff..:).*|::1?)");
  return RE2::FullMatch(address, kLocal);
}

void AddNetworkIocs(Iocs& iocs, const model::Traffic& network) {
  static const RE2 kMailbox(R"([A-Za-z0-9._%+-]+@([A-Za-z0-9-]+\.)+[A-Za-z]{2,})");
  static const RE2 kHost(R"(\[([0-9a-f:.]+)\](?::\d+)?|([^:/\s]+)(?::\d+)?)");
  for (const model::Lookup& entry : network.dns) {
    const std::string name = Lower(entry.name);
    if (IsDomain(name)) iocs.Add(IocType::kDomain, name, "looked up", !IsShared(name));
  }
  for (const model::HttpExchange& entry : network.http) {
    const std::string host = Lower(entry.host);
    std::string six;
    std::string name;
    if (!RE2::FullMatch(host, kHost, &six, &name) || iocs.IsMadeUp(six + name) ||
        IsLocal(six + name))
      continue;
    const uint64_t port = entry.port;
    const bool tls = entry.tls;
    const bool plain = port == 0 || port == (tls ? 443U : 80U);
    const std::string& path = entry.path;
    const bool cut = path.size() >= kRecordedPathBytes && path.ends_with("...");
    iocs.Add(IocType::kUrl,
             Cat(tls ? "https://" : "http://", six.empty() ? name : Cat('[', six, ']'),
                 plain ? "" : Cat(':', port), Printable(path)),
             Cat(entry.method, " request", cut ? ", whose path was cut" : ""),
             path.size() > 1 || !IsShared(name));
  }
  for (const model::Connection& entry : network.connections) {
    const std::string& address = entry.address;
    if (IsLocal(address)) continue;
    iocs.Add(address.find(':') == std::string::npos ? IocType::kIpv4 : IocType::kIpv6, address,
             Cat(codec::WordFor(entry.protocol), " port ", entry.port),
             entry.service != "dns" && entry.service != "ntp");
  }
  for (const model::Mail& entry : network.smtp) {
    for (const std::string& recipient : entry.to) {
      if (RE2::FullMatch(recipient, kMailbox))
        iocs.Add(IocType::kEmail, recipient, "mail recipient");
    }
  }
}

// A file that mostly holds the guest's own content has a hash that no other machine will see.
bool IsOwnWork(const model::FileChange& file) {
  const std::string& path = file.path;
  const bool is_new = file.change == model::ChangeKind::kCreated || file.transient;
  return is_new && file.size.value_or(0) > 0 && !path.starts_with("/var/lib/dpkg/") &&
         !path.starts_with("/var/log/") && !path.starts_with("/var/spool/") &&
         path.find("/__pycache__/") == std::string::npos && !path.ends_with("/.wget-hsts");
}

// A program or a finding's file, as opposed to data, a package's content or a copy of a system
// file.
bool IsWorthAnAlert(const Report& report, const model::FileChange& file) {
  const size_t writer = file.process.value_or(0);
  const std::string exe =
      writer > 0 && writer <= report.processes.size() ? report.processes[writer - 1].exe : "";
  if (exe == "/usr/bin/cp" || exe == "/usr/bin/install") return false;
  const bool runs = (ParseInteger(file.mode.value_or("0"), 8).value_or(0) & 0111) != 0;
  if (runs && !behaviour::IsInstaller(exe)) return true;
  return std::ranges::any_of(report.signatures, [&](const model::Signature& signature) {
    return signature.severity >= model::Severity::kMedium &&
           std::ranges::any_of(signature.evidence, [&](const model::SignatureMatch& match) {
             return match.text.ends_with(' ' + file.path);
           });
  });
}

}  // namespace

void AddLinks(std::vector<Ioc>& iocs, const std::vector<std::string>& links,
              const std::string& context, bool detect) {
  static const RE2 kLink(
      R"((?i)(?:https?|ftp)://(?:[^/?#@\s]*@)?([^/?#:\s]+)(?::\d+)?([/?#]\S*)?)");
  Iocs added;
  for (const Ioc& ioc : iocs) added.Exclude(ioc.value);
  for (const std::string& link : links) {
    std::string host;
    if (!RE2::FullMatch(link, kLink, &host) || IsLocal(host) || host == "localhost") continue;
    host = Lower(host);
    added.Add(IocType::kUrl, Printable(link), context, detect && !IsShared(host));
    if (IsDomain(host)) added.Add(IocType::kDomain, host, context, detect && !IsShared(host));
  }
  iocs.insert(iocs.end(), added.list.begin(), added.list.end());
}

std::set<std::string> MadeUpAddresses(const model::Traffic& network) {
  std::set<std::string> addresses;
  for (const model::Lookup& entry : network.dns) {
    addresses.insert(entry.answers.begin(), entry.answers.end());
  }
  for (const model::Connection& entry : network.connections) {
    if (entry.address_made_up) addresses.insert(entry.address);
  }
  return addresses;
}

std::vector<Ioc> FindIocs(const Report& report, const std::string& hostname,
                          const std::map<std::string, std::string>& placed) {
  Iocs iocs;
  iocs.Add(IocType::kSha256, report.sample.sha256, "the sample");
  iocs.made_up = {hostname, "localhost"};
  for (const auto& [path, sha256] : placed) iocs.Exclude(sha256);
  const model::Traffic& network = report.traffic();
  for (const std::string& link : network.links) iocs.made_up.insert(link);
  iocs.made_up.merge(MadeUpAddresses(network));
  for (const model::Connection& entry : network.connections) {
    iocs.made_up.insert(entry.reply_sha256.value_or(""));
  }
  for (const model::HttpExchange& entry : network.http) {
    if (entry.response_made_up) iocs.made_up.insert(entry.response_sha256.value_or(""));
  }
  for (const model::Transfer& entry : network.transfers) {
    if (entry.direction == model::Direction::kDownload)
      iocs.made_up.insert(entry.content_sha256.value_or(""));
  }
  AddNetworkIocs(iocs, network);
  for (const model::FileChange& file : report.files) {
    if (!IsOwnWork(file)) continue;
    iocs.Add(IocType::kSha256, file.sha256.value_or(""), file.path, IsWorthAnAlert(report, file));
  }
  return iocs.list;
}

std::set<std::string> WorthAnAlert(const Report& report) {
  std::set<std::string> values;
  for (const Report* run : report.WithAllParts()) {
    std::vector<Ioc> iocs = FindIocs(*run, run->environment.hostname.value_or(""), {});
    if (run->documents) {
      for (const Document& document : *run->documents) {
        AddLinks(iocs, document.links, "", true);
      }
    }
    for (const Ioc& ioc : iocs) {
      if (ioc.detect.value_or(false)) values.insert(ioc.value);
    }
  }
  return values;
}

}  // namespace blastcell::detonate
