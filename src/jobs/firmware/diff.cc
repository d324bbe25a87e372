#include "jobs/firmware/diff.h"

#include <map>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

using Items = std::map<std::string, std::set<std::string>>;  // Descriptions by name.
using Keys = std::initializer_list<const char*>;

std::string Words(const Json& item, Keys keys) {
  std::vector<std::string> words;
  for (const char* key : keys) {
    const Json& value = Member(item, key);
    const std::string word = value.is_null() ? "" : report::Plain(value);
    if (!word.empty()) words.push_back(word);
  }
  return Join(words, " ");
}

Items ItemsOf(const Json& list, Keys name, Keys description) {
  Items items;
  for (const Json& item : list) items[Words(item, name)].insert(Words(item, description));
  return items;
}

Json Describe(const Items& items, const std::string& name) {
  const auto found = items.find(name);
  if (found == items.end()) return nullptr;
  return Join({found->second.begin(), found->second.end()}, ", ");
}

Json Compare(const Items& a, const Items& b) {
  Items all = a;
  all.insert(b.begin(), b.end());
  Json changes = Json::array();
  for (const auto& [name, _] : all) {
    const Json before = Describe(a, name);
    const Json after = Describe(b, name);
    if (before == after) continue;
    const char* change = before.is_null() ? "added" : (after.is_null() ? "removed" : "changed");
    changes.push_back({{"name", name}, {"change", change}, {"a", before}, {"b", after}});
  }
  return changes;
}

Expected<Items> FilesOf(std::string_view listing) {
  Items items;
  while (!listing.empty()) {
    const std::string_view line = listing.substr(0, listing.find('\n'));
    listing.remove_prefix(std::min(line.size() + 1, listing.size()));
    const Json row = ParseJson(line).value_or(Json());
    const std::string path = Text(row, "path");
    if (path.empty()) return Fail(Fault::kLab, "the guest's listing is malformed");
    items[path].insert(Words(row, {"type", "mode", "uid", "gid", "target", "device", "sha256"}));
  }
  return items;
}

// Addresses that the fake internet made up differ from run to run, so names stand in for them.
Items EgressOf(const Json& network) {
  Items items;
  for (const Json& lookup : Member(network, "dns")) items["dns " + Text(lookup, "name")] = {""};
  for (const Json& request : Member(network, "http")) {
    const std::string path = Split(Text(request, "path"), '?')[0];
    items[Cat("http ", Words(request, {"method", "host"}), path)] = {""};
  }
  for (const Json& connection : Member(network, "connections")) {
    const char* peer = Text(connection, "name").empty() ? "address" : "name";
    items[Words(connection, {"protocol", peer, "port"})] = {""};
  }
  return items;
}

// The kernel picks other high UDP ports at every boot.
Json SteadyServices(const Json& services) {
  Json steady = Json::array();
  for (const Json& service : services) {
    if (Text(service, "protocol") == "tcp" || Integer(service, "port") < 32768) {
      steady.push_back(service);
    }
  }
  return steady;
}

}  // namespace

Expected<Json> DiffListings(std::string_view a, std::string_view b) {
  const Items before = TRY(FilesOf(a));
  const Items after = TRY(FilesOf(b));
  return Compare(before, after);
}

Json DiffReports(const Json& a, const Json& b) {
  Json diff = Json::object();
  const auto add = [&](const char* member, Keys name, Keys description) {
    if (!Member(a, member).is_array() || !Member(b, member).is_array()) return;
    diff[member] =
        Compare(ItemsOf(a[member], name, description), ItemsOf(b[member], name, description));
  };
  add("components", {"name"}, {"version"});
  add("findings", {"id", "path"}, {"title"});
  add("startup", {"name"}, {"source"});
  add("cases", {"name"}, {"result", "status"});
  if (a.contains("services") && b.contains("services")) {
    const auto services = [](const Json& report) {
      return ItemsOf(SteadyServices(report["services"]), {"protocol", "port"},
                     {"process", "lan", "wan", "http_status"});
    };
    diff["services"] = Compare(services(a), services(b));
    diff["egress"] = Compare(EgressOf(Member(a, "network")), EgressOf(Member(b, "network")));
  }
  return diff;
}

}  // namespace blastcell::firmware
