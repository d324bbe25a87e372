#include "base/json.h"
#include "report/html.h"

namespace blastcell::report {

Html NetworkSection(const Json& network) {
  Html parts;
  const auto add = [&](const char* title, const char* member,
                       const std::vector<std::string>& columns) {
    const Html table = TableOf(Member(network, member), columns);
    if (!table.empty()) parts += {Tag("h3", title), table};
  };
  add("Name lookups", "dns", {"name", "type", "answers", "count"});
  add("Connections", "connections",
      {"protocol", "name", "address", "port", "service", "outcome", "count"});
  add("HTTP requests", "http",
      {"method", "host", "path", "tls", "user_agent", "status", "body_sha256"});
  add("Mail", "smtp", {"from", "to", "subject"});
  add("IRC", "irc", {"nick", "channels"});
  add("Logins", "credentials", {"service", "user", "password"});
  add("Database queries", "queries", {"user", "database", "text"});
  add("Failed TLS handshakes", "tls_failures", {"server_name", "reason"});
  return Section("Network", parts.empty() ? Tag("p", Muted("No traffic was recorded.")) : parts);
}

}  // namespace blastcell::report
