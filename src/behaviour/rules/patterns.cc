#include "behaviour/rules/patterns.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "behaviour/hosts.h"
#include "report/terminal.h"

namespace blastcell::behaviour {
namespace {

constexpr size_t kBeaconCalls = 4;
constexpr int64_t kShortestBeaconMs = 2000;
constexpr int kBeaconJitter = 4;  // The median gap, over the lower quartile.
constexpr size_t kFloodCalls = 25;
constexpr uint64_t kFloodBytes = 16 << 10;
constexpr size_t kManyNames = 15;
constexpr size_t kManyAddresses = 8;
constexpr size_t kManyLogins = 4;
constexpr size_t kManyRecipients = 8;

void Emit(const FactHandler& handle, const char* pattern, const std::string& host, Fact fact) {
  fact.category = "traffic_pattern";
  fact.fields = {{"Pattern", pattern}, {"DestinationHostname", host}};
  handle(fact);
}

// The trace has the guest's clock, which counts the sleeps that were skipped. Returns the hosts.
std::set<std::string> FindBeacons(const Observations& seen, const FactHandler& handle) {
  std::set<std::string> hosts;
  const HostNames names(seen.network);
  std::map<std::string, std::map<int64_t, int>> calls;
  for (const SocketEvent& event : seen.activity.sockets) {
    if (!event.LeavesGuest()) continue;
    auto& times = calls[event.port == kDnsPort ? "" : names.Of(event.address)];
    times[event.time_ms] = event.process;
    for (const int64_t time_ms : event.repeated_ms) times[time_ms] = event.process;
  }
  if (calls.size() > 1) calls.erase("");  // The lookups only prepare the other calls.
  for (const auto& [host, times] : calls) {
    std::vector<int64_t> gaps;
    int64_t last = times.begin()->first;
    for (const auto& [time_ms, process] : times) {
      const int64_t gap = time_ms - std::exchange(last, time_ms);
      if (gap >= kShortestBeaconMs) gaps.push_back(gap);
    }
    if (gaps.size() + 1 < kBeaconCalls) continue;
    std::ranges::sort(gaps);
    const int64_t usual = gaps[gaps.size() / 2];
    if (usual > kBeaconJitter * gaps[gaps.size() / 4]) continue;
    // A slow guest takes seconds over each call, so the gaps must be mostly waiting.
    if (seen.activity.skipped_ms < kShortestBeaconMs && usual < 5 * kShortestBeaconMs) continue;
    hosts.insert(host);
    Emit(handle, "beacon", host,
         {.process = times.begin()->second,
          .time_ms = times.begin()->first,
          .text = Cat("called ", host.empty() ? "the resolver" : host, " at least ",
                      gaps.size() + 1, " times, about every ", report::FormatDuration(usual))});
  }
  return hosts;
}

void FindFloods(const Observations& seen, const std::set<std::string>& unhurried,
                const FactHandler& handle) {
  struct Load {
    size_t connections = 0;
    uint64_t datagram_bytes = 0;
    std::map<std::string, size_t> requests;
  };
  std::set<uint64_t> asked;  // The connections with a whole request.
  for (const model::HttpExchange& entry : seen.network.http) asked.insert(entry.connection);
  std::map<std::string, Load> loads;
  for (const model::Connection& entry : seen.network.connections) {
    if (entry.service == "dns") continue;
    Load& load = loads[HostOf(entry)];
    if (!asked.contains(entry.id)) ++load.connections;
    if (entry.protocol != model::Transport::kTcp) load.datagram_bytes += entry.data_size;
  }
  for (const model::HttpExchange& entry : seen.network.http) {
    ++loads[entry.host].requests[entry.path.substr(0, entry.path.find('?'))];
  }
  for (const auto& [host, load] : loads) {
    size_t calls = load.connections;
    for (const auto& [path, count] : load.requests) calls = std::max(calls, count);
    if (load.datagram_bytes >= kFloodBytes) {
      Emit(handle, "flood", host,
           {.text = Cat("sent ", FormatSize(load.datagram_bytes), " of datagrams to ", host)});
    } else if (calls >= kFloodCalls && !unhurried.contains(host)) {
      Emit(handle, "flood", host, {.text = Cat("made ", calls, " calls to ", host)});
    }
  }
}

void FindManyNames(const Observations& seen, const FactHandler& handle) {
  std::set<std::string> names;
  for (const model::Lookup& lookup : seen.network.dns) {
    if (lookup.type != "PTR") names.insert(Lower(lookup.name));
  }
  for (const model::Connection& entry : seen.network.connections) names.erase(entry.name);
  if (names.size() < kManyNames) return;
  Emit(handle, "many_names", *names.begin(),
       {.text = Cat("looked up ", names.size(), " names that it did not contact, such as ",
                    *names.begin())});
}

void FindSweep(const Observations& seen, const FactHandler& handle) {
  std::set<std::string> addresses;
  for (const model::Connection& entry : seen.network.connections) {
    if (entry.name.empty() && !entry.address_made_up && entry.service != "dns") {
      addresses.insert(entry.address);
    }
  }
  if (addresses.size() < kManyAddresses) return;
  Emit(handle, "sweep", *addresses.begin(),
       {.text =
            Cat("contacted ", addresses.size(), " bare addresses, such as ", *addresses.begin())});
}

void FindManyLogins(const Observations& seen, const FactHandler& handle) {
  std::map<std::string, std::set<std::pair<std::string, std::string>>> logins;
  for (const model::Login& login : seen.network.credentials) {
    logins[login.service].emplace(login.user, login.password);
  }
  for (const auto& [service, tried] : logins) {
    if (tried.size() < kManyLogins) continue;
    Emit(handle, "many_logins", "", {.text = Cat("tried ", tried.size(), " logins by ", service)});
  }
}

void FindManyRecipients(const Observations& seen, const FactHandler& handle) {
  std::set<std::string> recipients;
  for (const model::Mail& mail : seen.network.smtp)
    recipients.insert(mail.to.begin(), mail.to.end());
  if (recipients.size() < kManyRecipients) return;
  Emit(handle, "many_recipients", "",
       {.text = Cat("sent mail to ", recipients.size(), " addresses")});
}

}  // namespace

void ForEachPattern(const Observations& seen, const FactHandler& handle) {
  FindFloods(seen, FindBeacons(seen, handle), handle);
  FindManyNames(seen, handle);
  FindSweep(seen, handle);
  FindManyLogins(seen, handle);
  FindManyRecipients(seen, handle);
}

}  // namespace blastcell::behaviour
