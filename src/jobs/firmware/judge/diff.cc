#include "jobs/firmware/judge/diff.h"

#include <map>
#include <set>

#include "base/text.h"
#include "report/plain.h"

namespace blastcell::firmware {
namespace {

using Descriptions = std::map<std::string, std::set<std::string>>;  // By name.

// Those of the members that are not empty, with spaces between them.
template <typename T, typename... Members>
std::string Words(const T& item, Members... members) {
  std::vector<std::string> words = {report::Plain(codec::ViewOf(item.*members))...};
  std::erase(words, "");
  return Join(words, " ");
}

std::pair<std::string, std::string> NameAndWords(const Component& one) {
  return {one.name, one.version};
}
std::pair<std::string, std::string> NameAndWords(const Finding& one) {
  return {Words(one, &Finding::id, &Finding::path), one.title};
}
std::pair<std::string, std::string> NameAndWords(const StartupEntry& one) {
  return {one.name, one.source};
}
std::pair<std::string, std::string> NameAndWords(const CaseReport& one) {
  return {one.name, Words(one, &CaseReport::result, &CaseReport::status)};
}
std::pair<std::string, std::string> NameAndWords(const Service& one) {
  return {Words(one, &Service::protocol, &Service::port),
          Words(one, &Service::process, &Service::lan, &Service::wan, &Service::http_status)};
}
std::pair<std::string, std::string> NameAndWords(const ListedFile& one) {
  return {one.path,
          Words(one, &ListedFile::type, &ListedFile::mode, &ListedFile::uid, &ListedFile::gid,
                &ListedFile::target, &ListedFile::device, &ListedFile::sha256)};
}

template <typename T>
Descriptions DescriptionsOf(const std::vector<T>& list) {
  Descriptions descriptions;
  for (const T& item : list) {
    auto [name, words] = NameAndWords(item);
    descriptions[name].insert(std::move(words));
  }
  return descriptions;
}

// Addresses that the fake internet made up differ from run to run, so names stand in for them.
Descriptions EgressOf(const std::optional<model::Traffic>& traffic) {
  using model::Connection;
  using model::HttpExchange;
  if (!traffic) return {};
  Descriptions egress;
  for (const model::Lookup& lookup : traffic->dns) egress["dns " + lookup.name] = {""};
  for (const HttpExchange& request : traffic->http) {
    egress[Cat("http ", Words(request, &HttpExchange::method, &HttpExchange::host),
               request.path.substr(0, request.path.find('?')))] = {""};
  }
  for (const Connection& connection : traffic->connections) {
    const auto peer = connection.name.empty() ? &Connection::address : &Connection::name;
    egress[Words(connection, &Connection::protocol, peer, &Connection::port)] = {""};
  }
  return egress;
}

// The kernel picks other high UDP ports at every boot.
Descriptions SteadyServices(std::vector<Service> services) {
  std::erase_if(services, [](const Service& one) {
    return one.protocol == Protocol::kUdp && one.port >= kFirstEphemeralPort;
  });
  return DescriptionsOf(services);
}

std::optional<std::string> Lookup(const Descriptions& descriptions, const std::string& name) {
  const auto found = descriptions.find(name);
  if (found == descriptions.end()) return std::nullopt;
  return Join({found->second.begin(), found->second.end()}, ", ");
}

std::vector<Change> ChangesBetween(const Descriptions& a, const Descriptions& b) {
  Descriptions all = a;
  all.insert(b.begin(), b.end());
  std::vector<Change> changes;
  for (const auto& [name, _] : all) {
    const std::optional<std::string> before = Lookup(a, name);
    const std::optional<std::string> after = Lookup(b, name);
    if (before == after) continue;
    ChangeKind kind = ChangeKind::kChanged;
    if (!before) kind = ChangeKind::kAdded;
    if (!after) kind = ChangeKind::kRemoved;
    changes.push_back({name, kind, before, after});
  }
  return changes;
}

template <typename T>
std::optional<std::vector<Change>> ChangesIfBoth(const std::optional<std::vector<T>>& a,
                                                 const std::optional<std::vector<T>>& b) {
  if (!a || !b) return std::nullopt;
  return ChangesBetween(DescriptionsOf(*a), DescriptionsOf(*b));
}

}  // namespace

Diff DiffReports(const Report& a, const Report& b) {
  Diff diff = {.components = ChangesIfBoth(a.components, b.components),
               .findings = ChangesIfBoth(a.findings, b.findings),
               .startup = ChangesIfBoth(a.startup, b.startup),
               .cases = ChangesIfBoth(a.cases, b.cases)};
  if (a.services && b.services) {
    diff.services = ChangesBetween(SteadyServices(*a.services), SteadyServices(*b.services));
    diff.egress = ChangesBetween(EgressOf(a.network), EgressOf(b.network));
  }
  return diff;
}

std::vector<Change> DiffFiles(const std::vector<ListedFile>& a, const std::vector<ListedFile>& b) {
  return ChangesBetween(DescriptionsOf(a), DescriptionsOf(b));
}

}  // namespace blastcell::firmware
