#include "engine/network/callbacks.h"

#include <set>

#include "base/text.h"

namespace blastcell::network {

std::vector<model::CallbackRecord> MatchCallbacks(const std::vector<Route>& callbacks,
                                                  const model::Traffic& traffic) {
  std::vector<model::CallbackRecord> records;
  for (const Route& callback : callbacks) {
    std::set<uint64_t> lookups;
    std::set<uint64_t> connections;
    for (const model::Lookup& lookup : traffic.dns) {
      if (callback.host != "*" && Matches(callback.host, Lower(lookup.name)))
        lookups.insert(lookup.id);
    }
    for (const model::Connection& entry : traffic.connections) {
      if (entry.outcome == model::ConnectionOutcome::kDenied) continue;
      for (const std::string* host : {&entry.name, &entry.address, &entry.server_name}) {
        if (callback.Covers(*host, entry.port)) connections.insert(entry.id);
      }
    }
    // A fork may use an address that its parent looked up; the request still names the host.
    for (const model::HttpExchange& request : traffic.http) {
      if (callback.Covers(request.host, request.port)) connections.insert(request.connection);
    }
    records.push_back({.host = callback.host,
                       .port = callback.port,
                       .reached = !connections.empty(),
                       .lookups = {lookups.begin(), lookups.end()},
                       .connections = {connections.begin(), connections.end()}});
  }
  return records;
}

}  // namespace blastcell::network
