#include "report/comparable.h"

#include "base/hash.h"
#include "base/text.h"
#include "codec/codec.h"
#include "report/terminal.h"

namespace blastcell::report {

void Comparable::AddLine(std::string_view subject, const std::vector<codec::Field>& fields) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : fields) {
    if (codec::IsNull(value)) continue;
    std::string text = Plain(value);
    if (text.size() > 300) {
      text = Cat(ValidUtf8(text.substr(0, 200)), "... (sha256 ", Sha256(text), ")");
    }
    parts.push_back(Cat(name, "=", text));
  }
  if (parts.empty()) return;
  lines_.insert(Cat(part_, subject, subject.empty() ? "" : ": ", Join(parts, " ")));
}

void Comparable::AddEnvironment(const model::Environment& environment) {
  using model::Environment;
  Add("environment", environment, &Environment::vmm, &Environment::vmm_version,
      &Environment::kernel);
}

void Comparable::AddTraffic(const model::Traffic& traffic) {
  using namespace model;
  AddEach("network.dns", traffic.dns, &Lookup::name, &Lookup::type);
  AddEach("network.connections", traffic.connections, &Connection::protocol, &Connection::address,
          &Connection::port, &Connection::outcome);
  AddEach("network.http", traffic.http, &HttpExchange::method, &HttpExchange::host,
          &HttpExchange::path, &HttpExchange::body_sha256);
  AddEach("network.smtp", traffic.smtp, &Mail::from, &Mail::to);
  AddEach("network.irc", traffic.irc, &IrcSession::nick, &IrcSession::channels);
  AddEach("network.tls_failures", traffic.tls_failures, &TlsFailure::server_name);
  AddEach("network.credentials", traffic.credentials, &Login::service, &Login::user,
          &Login::password);
  AddEach("network.transfers", traffic.transfers, &Transfer::service, &Transfer::direction,
          &Transfer::path, &Transfer::content_sha256);
  AddEach("network.queries", traffic.queries, &SqlQuery::user, &SqlQuery::database,
          &SqlQuery::text);
  AddEach("network.second_stages", traffic.second_stages, &SecondStage::host, &SecondStage::port,
          &SecondStage::path, &SecondStage::content_sha256);
}

}  // namespace blastcell::report
