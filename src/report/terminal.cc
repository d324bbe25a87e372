#include "report/terminal.h"

#include <unistd.h>

#include <algorithm>

#include "base/install.h"
#include "base/json.h"
#include "base/text.h"

namespace blastcell::report {
namespace {

bool Continues(char byte) { return (byte & 0xc0) == 0x80; }
size_t Width(std::string_view text) { return text.size() - std::ranges::count_if(text, Continues); }

}  // namespace

std::string Plain(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (!value.is_structured()) return Dump(value);
  std::vector<std::string> parts;
  for (const auto& [key, member] : value.items()) {
    const std::string text = Plain(member);
    if (!text.empty()) parts.push_back(value.is_object() ? Cat(key, ": ", text) : text);
  }
  return Join(parts, ", ");
}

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

std::string ProblemsBlock(const Json& report) {
  std::string lines;
  for (const std::string& problem : Texts(report, "problems")) {
    lines += Cat("  ", Printable(problem), '\n');
  }
  return Block(Text(report, "status") == "failed" ? "The lab failed" : "Incomplete", lines);
}

std::string NetworkBlock(const Json& network) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const std::string& what, const std::string& detail) {
    std::vector<std::string> row = {what, detail};
    if (rows.size() > 100 || std::ranges::find(rows, row) == rows.end()) rows.push_back(row);
  };
  for (const Json& entry : Member(network, "dns")) add("dns", Defang(Text(entry, "name")));
  for (const Json& entry : Member(network, "http")) {
    add("http", Cat(Text(entry, "method"), ' ',
                    Defang(Cat(Flag(entry, "tls") ? "https://" : "http://", Text(entry, "host"),
                               Text(entry, "path")))));
  }
  for (const Json& entry : Member(network, "smtp")) {
    add("smtp", Defang(Cat(Text(entry, "from"), " to ", Plain(Member(entry, "to")))));
  }
  for (const Json& entry : Member(network, "irc")) {
    add("irc", Cat(Text(entry, "nick"), " in ", Plain(Member(entry, "channels"))));
  }
  for (const Json& entry : Member(network, "queries"))
    add("sql", Shorten(Text(entry, "text"), 100));
  for (const Json& entry : Member(network, "tls_failures")) {
    add("tls", Defang(Text(entry, "server_name")) + " (handshake failed)");
  }
  for (const Json& entry : Member(network, "connections")) {
    const std::string name = Text(entry, "name");
    const bool shown = Text(entry, "service") == "http" && Text(entry, "outcome") == "faked";
    if (shown || Text(entry, "service") == "dns") continue;
    add(Text(entry, "protocol"), Cat(Defang(name.empty() ? Text(entry, "address") : name), " port ",
                                     Integer(entry, "port"), " (", Text(entry, "outcome"), ')'));
  }
  return Block("Network", Columns(rows));
}

}  // namespace blastcell::report
