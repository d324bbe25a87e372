#include "report/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/install.h"
#include "base/text.h"

namespace blastcell::report {
namespace {

bool Continues(char byte) { return (byte & 0xc0) == 0x80; }
size_t Width(std::string_view text) { return text.size() - std::ranges::count_if(text, Continues); }

}  // namespace

std::string Shorten(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  size_t end = bytes < 3 ? 0 : bytes - 3;
  while (end > 0 && Continues(text[end])) --end;
  return Cat(text.substr(0, end), "...");
}

std::string FormatDuration(int64_t millis) {
  if (millis < 1000) return Cat(millis, " ms");
  if (millis < 120'000) return Cat(millis / 1000, '.', millis % 1000 / 100, " s");
  return Cat(millis / 60'000, " min ", millis % 60'000 / 1000, " s");
}

std::string Count(size_t count, std::string_view noun) {
  return Cat(count, ' ', noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

std::string Defang(std::string_view indicator) {
  std::string out;
  if (const size_t scheme = indicator.find("://"); scheme != std::string_view::npos) {
    out = indicator.substr(0, scheme + 3);
    if (Lower(out).starts_with("http")) out.replace(0, 4, "hxxp");
    indicator.remove_prefix(scheme + 3);
  }
  const std::string_view host = indicator.substr(0, indicator.find('/'));
  for (const char c : host) out += c == '.' || c == '@' ? Cat('[', c, ']') : Cat(c);
  return Cat(out, indicator.substr(host.size()));
}

std::string Refang(std::string_view indicator) {
  std::string plain = ReplaceAll(ReplaceAll(indicator, "[.]", "."), "[@]", "@");
  return plain.starts_with("hxxp") ? plain.replace(0, 4, "http") : plain;
}

std::string Paint(std::string_view text, Tone tone) {
  static const bool colour =
      isatty(STDOUT_FILENO) != 0 && blastcell::Environment("NO_COLOR").empty();
  if (!colour) return Printable(text);
  constexpr std::array kCodes = {"1", "1;32", "1;33", "1;31"};
  return Cat("\x1b[", kCodes.at(static_cast<size_t>(tone)), 'm', Printable(text), "\x1b[0m");
}

std::string Columns(const std::vector<std::vector<std::string>>& rows, size_t limit) {
  std::vector<std::vector<std::string>> shown(rows.begin(),
                                              rows.begin() + std::min(limit, rows.size()));
  std::vector<size_t> widths;
  for (auto& row : shown) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Shorten(Printable(row[i]), 160);
      if (i + 1 < row.size()) widths[i] = std::max(widths[i], Width(row[i]));
    }
  }
  std::string out;
  for (const auto& row : shown) {
    for (size_t i = 0; i < row.size(); ++i) {
      out += Cat("  ", row[i]);
      if (i + 1 < row.size()) out.append(widths[i] - Width(row[i]), ' ');
    }
    while (out.ends_with(' ')) out.pop_back();
    out += '\n';
  }
  if (rows.size() > limit) out += Cat("  and ", rows.size() - limit, " more\n");
  return out;
}

std::string Block(std::string_view title, std::string_view lines) {
  return lines.empty() ? "" : Cat('\n', Paint(title, Tone::kNeutral), '\n', lines);
}

std::string ProblemsBlock(const model::Coverage& report, const char* failure) {
  std::string lines;
  for (const std::string& problem : report.problems) lines += Cat("  ", Printable(problem), '\n');
  return Block(report.status == model::Completeness::kFailed ? failure : "Incomplete", lines);
}

std::string NetworkBlock(const model::Traffic& traffic) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const std::string& what, const std::string& detail) {
    std::vector<std::string> row = {what, detail};
    if (rows.size() > 100 || std::ranges::find(rows, row) == rows.end()) rows.push_back(row);
  };
  for (const model::Lookup& lookup : traffic.dns) add("dns", Defang(lookup.name));
  for (const model::HttpExchange& request : traffic.http) {
    const std::string url = Cat(request.tls ? "https://" : "http://", request.host, request.path);
    add("http", Cat(request.method, ' ', Defang(url)));
  }
  for (const model::Mail& mail : traffic.smtp) {
    add("smtp", Defang(Cat(mail.from, " to ", Plain(codec::ViewOf(mail.to)))));
  }
  for (const model::IrcSession& session : traffic.irc) {
    add("irc", Cat(session.nick, " in ", Plain(codec::ViewOf(session.channels))));
  }
  for (const model::SqlQuery& query : traffic.queries) add("sql", Shorten(query.text, 100));
  for (const model::TlsFailure& failure : traffic.tls_failures) {
    add("tls", Defang(failure.server_name) + " (handshake failed)");
  }
  for (const model::Connection& entry : traffic.connections) {
    const bool shown = entry.service == "http" && entry.outcome == model::ConnectionOutcome::kFaked;
    if (shown || entry.service == "dns") continue;
    add(codec::WordFor(entry.protocol),
        Cat(Defang(HostOf(entry)), " port ", entry.port, " (", codec::WordFor(entry.outcome), ')'));
  }
  return Block("Network", Columns(rows));
}

}  // namespace blastcell::report
