#include "network/callbacks.h"

#include <set>

#include "base/json.h"
#include "base/text.h"

namespace blastcell::network {

Json MatchCallbacks(const std::vector<Route>& callbacks, const Json& report) {
  Json result = Json::array();
  for (const Route& callback : callbacks) {
    const auto covers = [&](const Json& entry, const char* host) {
      return callback.Covers(Text(entry, host), Integer(entry, "port"));
    };
    std::set<int64_t> lookups;
    std::set<int64_t> connections;
    for (const Json& lookup : Member(report, "dns")) {
      if (callback.host != "*" && Matches(callback.host, Lower(Text(lookup, "name")))) {
        lookups.insert(Integer(lookup, "id"));
      }
    }
    for (const Json& entry : Member(report, "connections")) {
      if (Text(entry, "outcome") == "denied") continue;
      if (covers(entry, "name") || covers(entry, "address") || covers(entry, "server_name")) {
        connections.insert(Integer(entry, "id"));
      }
    }
    // A fork may use an address that its parent looked up; the request still names the host.
    for (const Json& request : Member(report, "http")) {
      if (covers(request, "host")) connections.insert(Integer(request, "connection"));
    }
    result.push_back({{"host", callback.host},
                      {"port", callback.port},
                      {"reached", !connections.empty()},
                      {"lookups", lookups},
                      {"connections", connections}});
  }
  return result;
}

}  // namespace blastcell::network
