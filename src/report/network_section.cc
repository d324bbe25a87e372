#include "report/html.h"

namespace blastcell::report {

Html NetworkSection(const model::Traffic& traffic) {
  using namespace model;
  Html parts;
  const auto add = [&](const char* title, const Html& table) {
    if (!table.empty()) parts += {Tag("h3", title), table};
  };
  add("Name lookups", TableOf(traffic.dns, &Lookup::name, &Lookup::type, &Lookup::answers));
  add("Connections",
      TableOf(traffic.connections, &Connection::protocol, &Connection::name, &Connection::address,
              &Connection::port, &Connection::service, &Connection::outcome));
  add("HTTP requests", TableOf(traffic.http, &HttpExchange::method, &HttpExchange::host,
                               &HttpExchange::path, &HttpExchange::tls, &HttpExchange::user_agent,
                               &HttpExchange::status, &HttpExchange::body_sha256));
  add("Mail", TableOf(traffic.smtp, &Mail::from, &Mail::to, &Mail::subject));
  add("IRC", TableOf(traffic.irc, &IrcSession::nick, &IrcSession::channels));
  add("Logins", TableOf(traffic.credentials, &Login::service, &Login::user, &Login::password));
  add("Database queries",
      TableOf(traffic.queries, &SqlQuery::user, &SqlQuery::database, &SqlQuery::text));
  add("Failed TLS handshakes",
      TableOf(traffic.tls_failures, &TlsFailure::server_name, &TlsFailure::reason));
  return Section("Network", parts.empty() ? Tag("p", Muted("No traffic was recorded.")) : parts);
}

}  // namespace blastcell::report
