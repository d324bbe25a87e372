#include "jobs/triage/oracle_table.h"

#include "base/text.h"
#include "jobs/triage/judge/output_search.h"
#include "jobs/triage/label.h"

namespace blastcell::triage {
namespace {

using templates::Mistake;
using templates::Node;

Expected<network::Callback> ParseCallback(const Line& line) {
  network::Callback callback{Lower(Trim(line.text))};
  const size_t colon = callback.host.find(':');
  if (colon != std::string::npos || ParseInteger(callback.host)) {
    const int64_t port = ParseInteger(callback.host.substr(colon + 1)).value_or(0);
    if (port < 1 || port > 65535) return Mistake(line.where, "must be HOST, HOST:PORT or PORT");
    callback = {colon == std::string::npos ? "" : callback.host.substr(0, colon),
                static_cast<uint16_t>(port)};
  }
  const std::string name = callback.host.substr(callback.host.starts_with("*.") ? 2 : 0);
  if (!callback.host.empty() && !IsLabel(name, 253, ".-_")) {
    return Mistake(line.where, "must be HOST, HOST:PORT or PORT");
  }
  if (name == "localhost" || name.starts_with("127.")) {
    return Mistake(line.where, "the listener is outside the guest; use a name like cb.example");
  }
  return callback;
}

Status ParseOutputOracles(const OracleTable& table, Oracle& oracle) {
  if (table.output) oracle.output = table.output.text;
  if (table.not_output) oracle.not_output = table.not_output.text;
  if (table.regex) {
    const std::string fault = OutputSearch::FaultOf(table.regex.text);
    if (!fault.empty()) return Mistake(table.regex.where, Printable(fault));
    oracle.regex = table.regex.text;
  }
  if (!table.stream) return {};
  const std::string stream = Lower(Trim(table.stream.text));
  if (stream != "stdout" && stream != "stderr")
    return Mistake(table.stream.where, "must be stdout or stderr");
  if (!oracle.ReadsOutput())
    return Mistake(table.stream.where, "needs output, regex or not_output");
  oracle.stream = stream == "stdout" ? OutputStream::kStdout : OutputStream::kStderr;
  return {};
}

}  // namespace

Status ParseOracle(const Node& node, VersionSpec& made) {
  const OracleTable table = TRY(templates::DecodeTable<OracleTable>(node));
  Oracle& oracle = made.oracle;
  if (table.callback) {
    made.callback = TRY(ParseCallback(table.callback));
    const uint16_t port = made.callback->port;
    oracle.callback = made.callback->host + (port != 0 ? Cat(":", port) : "");
  }
  if (table.file) {
    TRY(CheckAbsolute(table.file));
    oracle.file = table.file.text;
  }
  TRY(ParseOutputOracles(table, oracle));
  if (table.exit_status) oracle.exit_status = static_cast<int>(*table.exit_status);
  if (table.http_status) oracle.http_status = static_cast<int>(*table.http_status);
  if (table.dns) {
    const network::Callback name = TRY(ParseCallback(table.dns));
    if (name.port != 0) return Mistake(table.dns.where, "must be a name, such as *.cb.example");
    oracle.dns = name.host;
  }
  if (table.command) oracle.command = table.command.text;
  made.oracle_command_where = table.command.where;
  if (const std::optional<Line> crash = LineIfSet(table.crash)) {
    oracle.crash = true;
    if (*crash) oracle.crash = crash->text;
  }
  if (table.hang) oracle.hang = true;
  if (!oracle.file && !oracle.ReadsOutput() && !oracle.exit_status && !oracle.http_status &&
      !oracle.command && !oracle.callback && !oracle.dns && !oracle.hang && !oracle.crash) {
    return Mistake(
        node.where,
        "needs one of file, output, regex, not_output, exit_status, http_status, command, "
        "callback, dns, crash and hang");
  }
  return {};
}

}  // namespace blastcell::triage
