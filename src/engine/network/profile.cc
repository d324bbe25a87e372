#include "engine/network/profile.h"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "base/hash.h"
#include "base/text.h"
#include "base/text_file.h"
#include "engine/network/egress.h"

namespace blastcell::network {
namespace {

constexpr int kMaxKeyParts = 8;
constexpr size_t kMaxValues = 100'000;
constexpr size_t kMaxDatagram = 65000;
constexpr size_t kMaxItems = 32;
constexpr size_t kMaxItemBytes = 1024;

// toml++ recurses once for each part of a dotted key, with no limit. Outside strings and comments,
// nothing that is valid has many dots between two separators. It also spends a hundred bytes on
// each value.
Status CheckShape(std::string_view text) {
  int dots = 0;
  size_t values = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if ((c == ',' || c == '=' || c == '[') && ++values > kMaxValues) {
      return Fail(Fault::kBadInput, "it has more than ", kMaxValues, " values");
    }
    if (c == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (c == '"' || c == '\'') {
      const std::string quote(text.substr(at, 3) == std::string(3, c) ? 3 : 1, c);
      for (at += quote.size(); at < text.size() && !text.substr(at).starts_with(quote); ++at) {
        if (c == '"' && text[at] == '\\') ++at;
      }
      while (quote.size() == 3 && at + 1 < text.size() && text[at + 1] == c) ++at;
    } else if (c == '\n' || c == ',' || c == '=') {
      dots = 0;
    } else if (c == '.' && ++dots == kMaxKeyParts) {
      return Fail(Fault::kBadInput, "a key has more than ", kMaxKeyParts, " parts");
    }
  }
  return {};
}

// Keys may be in any letter case, both the names of the rules and those within them.
Status LowerKeys(toml::table& table, bool with_rules) {
  toml::table lowered;
  for (auto&& [key, value] : table) {
    if (with_rules && value.is_array_of_tables()) {
      for (toml::node& rule : *value.as_array()) TRY(LowerKeys(*rule.as_table(), false));
    }
    if (!lowered.insert(Lower(key.str()), std::move(value)).second) {
      return Fail(Fault::kBadInput, "\"", Printable(key.str().substr(0, 100)),
                  "\" is there twice, in different letter case");
    }
  }
  table = std::move(lowered);
  return {};
}

Expected<toml::table> ParseToml(std::string_view bytes) {
  if (bytes.size() > kMaxProfileBytes) {
    return Fail(Fault::kBadInput, "it is larger than ", FormatSize(kMaxProfileBytes));
  }
  const std::string text = TRY(NormalizeText(bytes));
  TRY(CheckShape(text));
  try {
    toml::table profile = toml::parse(text);
    TRY(LowerKeys(profile, true));
    return profile;
  } catch (const toml::parse_error& error) {
    return Fail(Fault::kBadInput, "line ", error.source().begin.line, ": ",
                Printable(error.description()));
  }
}

// One [[table]] of a profile. It keeps the first mistake, which Finish returns.
class Rule {
 public:
  explicit Rule(const toml::table& table) : table_(table) {}

  bool Has(const char* key) { return Find(key) != nullptr; }
  std::string Text(const char* key) { return Get<std::string>(key, "a string").value_or(""); }
  bool Flag(const char* key) { return Get<bool>(key, "true or false").value_or(false); }

  int Number(const char* key, int least, int most, int fallback) {
    const auto value = Get<int64_t>(key, "a whole number");
    Require(!value || (*value >= least && *value <= most), key, " must be from ", least, " to ",
            most);
    return value.value_or(fallback);
  }

  std::string Choice(const char* key, const std::vector<std::string>& choices) {
    std::string value = Lower(Text(key));
    Require(value.empty() || std::ranges::count(choices, value) > 0, key, " must be one of ",
            Join(choices, ", "));
    return value;
  }

  std::vector<std::string> Texts(const char* key) {  // One string, or a list.
    const toml::node* node = Find(key);
    if (node == nullptr) return {};
    std::vector<std::string> texts;
    const auto add = [&](const toml::node& item) {
      Require(item.is_string(), key, " must be a string or a list of strings");
      texts.push_back(item.value_or(std::string()));
      Require(texts.size() <= kMaxItems && texts.back().size() <= kMaxItemBytes, key,
              " holds at most ", kMaxItems, " strings of ", kMaxItemBytes, " bytes");
    };
    if (const toml::array* items = node->as_array()) {
      std::for_each(items->begin(), items->end(), add);
    } else {
      add(*node);
    }
    return texts;
  }

  std::string Host(std::string_view text) {
    if (text.empty() || text == "*") return "*";
    return Take(ParseHostPattern(text));
  }

  bool HasBody() { return Has("body") || Has("body_base64"); }
  std::string Body() {
    Require(!Has("file"), "`file` can only be read by the command line; use body or body_base64");
    Require(!Has("body") || !Has("body_base64"), "give only one of body, body_base64 and file");
    return Text("body") + Take(FromBase64(Text("body_base64")));
  }

  template <typename... Parts>
  void Require(bool holds, const Parts&... parts) {
    if (!holds && status_) status_ = Fail(Fault::kBadInput, Printable(Cat(parts...)));
  }

  Status Finish() {
    for (const auto& [key, value] : table_) {
      if (std::ranges::count(known_, key.str()) > 0) continue;
      status_ = Fail(Fault::kBadInput, "unknown key \"", Printable(key.str().substr(0, 100)), "\"");
    }
    return status_;
  }

 private:
  const toml::node* Find(const char* key) {
    known_.emplace_back(key);
    return table_.get(key);
  }

  template <typename T>
  std::optional<T> Get(const char* key, const char* what) {
    const toml::node* node = Find(key);
    if (node == nullptr) return std::nullopt;
    Require(node->is<T>(), key, " must be ", what);
    return node->value_exact<T>();
  }

  std::string Take(const Expected<std::string>& result) {
    if (!result) Require(false, result.error().message);
    return result.value_or("");
  }

  const toml::table& table_;
  std::vector<std::string_view> known_;
  Status status_;
};

DnsRule ReadDnsRule(Rule& rule) {
  rule.Require(!rule.Text("name").empty(), "name is missing");
  DnsRule result{rule.Host(rule.Text("name")), rule.Flag("nxdomain"), rule.Texts("address"),
                 rule.Texts("txt")};
  for (const std::string& address : result.addresses) {
    rule.Require(Address::Parse(address).has_value(), "\"", address, "\" is not an address");
  }
  rule.Require(result.nxdomain == (result.addresses.empty() && result.txt.empty()),
               "give either nxdomain = true, or address or txt");
  return result;
}

// [SCHEME://][HOST][:PORT][/PATH], with wildcards: a pattern for URLs, and no URL itself.
void ReadUrlPattern(Rule& rule, HttpRule& result) {
  std::string url(Trim(rule.Text("url")));
  rule.Require(!url.empty(), "url is missing");
  if (const size_t end = url.find("://"); end < url.find('/')) {
    result.scheme = Lower(url.substr(0, end));
    rule.Require(result.scheme == "http" || result.scheme == "https", "url must be http or https");
    url.erase(0, end + 3);
  }
  const size_t slash = url.find('/');
  result.path = slash == std::string::npos ? "*" : url.substr(slash);
  std::string host = url.substr(0, slash);
  if (const size_t colon = host.rfind(':'); colon != std::string::npos && !host.ends_with(']')) {
    const int64_t port = ParseInteger(host.substr(colon + 1)).value_or(0);
    rule.Require(port >= 1 && port <= 65535, "the url's port must be from 1 to 65535");
    result.port = port;
    host.erase(colon);
  }
  result.host = rule.Host(host);
}

HttpRule ReadHttpRule(Rule& rule) {
  HttpRule result{.method = Lower(rule.Text("method")),
                  .status = rule.Number("status", 200, 599, 200),
                  .headers = rule.Texts("headers"),
                  .has_body = rule.HasBody(),
                  .body = rule.Body()};
  ReadUrlPattern(rule, result);
  for (const std::string& header : result.headers) {
    const size_t colon = header.find(':');
    rule.Require(colon != std::string::npos && colon > 0 &&
                     header.find_first_of("\r\n") == std::string::npos,
                 "a header must be one line, as \"Name: value\"");
    const std::string name = Lower(header.substr(0, colon));
    rule.Require(name != "content-length" && name != "transfer-encoding", "the lab sets ", name,
                 " itself");
  }
  return result;
}

PortRule ReadPortRule(Rule& rule) {
  PortRule result{.protocol = rule.Choice("protocol", {"tcp", "udp"}),
                  .host = rule.Host(rule.Text("host")),
                  .port = static_cast<uint16_t>(rule.Number("port", 1, 65535, 0)),
                  .refuse = rule.Flag("refuse"),
                  .service = rule.Choice("service", {"dns", "ftp", "http", "irc", "mqtt", "pop3",
                                                     "smtp", "syslog", "telnet"}),
                  .body = rule.Body()};
  rule.Require(rule.Has("host") || rule.Has("port"), "give a host or a port");
  rule.Require(result.refuse + !result.service.empty() + !result.body.empty() == 1,
               "give exactly one of refuse = true, service, and a body or file");
  if (!result.service.empty()) {
    rule.Require(result.protocol != "udp", "service is for TCP only");
    result.protocol = "tcp";
  }
  rule.Require(result.protocol == "tcp" || result.body.size() <= kMaxDatagram, "a body over ",
               kMaxDatagram, " bytes needs protocol = \"tcp\"");
  return result;
}

template <typename T>
Status ReadRules(const toml::table& profile, const char* name, T (*read)(Rule&),
                 std::vector<T>& into) {
  if (!profile.contains(name)) return {};
  const toml::array* tables = profile[name].as_array();
  if (tables == nullptr || !(tables->empty() || tables->is_array_of_tables())) {
    return Fail(Fault::kBadInput, "start each ", name, " rule with [[", name, "]]");
  }
  if (tables->size() > kMaxProfileRules) {
    return Fail(Fault::kBadInput, "there are more than ", kMaxProfileRules, " [[", name,
                "]] rules");
  }
  for (const toml::node& table : *tables) {
    Rule rule(*table.as_table());
    into.push_back(read(rule));
    if (const Status sound = rule.Finish(); !sound) {
      return Within(Cat("[[", name, "]] number ", into.size()), sound.error());
    }
  }
  return {};
}

Expected<Script> ReadScript(std::string_view text) {
  const toml::table profile = TRY(ParseToml(text));
  for (const auto& [key, value] : profile) {
    if (key == "dns" || key == "http" || key == "port") continue;
    return Fail(Fault::kBadInput, "unknown key \"", Printable(key.str().substr(0, 100)),
                "\": rules are [[dns]], [[http]] and [[port]]");
  }
  Script script;
  TRY(ReadRules(profile, "dns", ReadDnsRule, script.dns));
  TRY(ReadRules(profile, "http", ReadHttpRule, script.http));
  TRY(ReadRules(profile, "port", ReadPortRule, script.ports));
  if (script.dns.empty() && script.http.empty() && script.ports.empty()) {
    return Fail(Fault::kBadInput, "it has no rules");
  }
  return script;
}

Status InlineFile(toml::table& rule, const Path& folder, size_t& room) {
  if (!rule.contains("file")) return {};
  const auto name = rule["file"].value_exact<std::string>();
  if (!name) return Fail(Fault::kBadInput, "file must be a string");
  if (rule.contains("body") || rule.contains("body_base64")) {
    return Fail(Fault::kBadInput, "give only one of body, body_base64 and file");
  }
  const std::string encoded = Base64(TRY(ReadFile(folder / *name, kMaxProfileBytes)));
  if (encoded.size() > room) {
    return Fail(Fault::kBadInput, "its files are larger than ",
                FormatSize(kMaxProfileBytes / 4 * 3), " in all");
  }
  room -= encoded.size();
  rule.erase("file");
  rule.insert("body_base64", encoded);
  return {};
}

Expected<std::string> Bundle(const Path& file) {
  toml::table profile = TRY(ReadFile(file, kMaxProfileBytes).and_then(ParseToml));
  size_t room = kMaxProfileBytes;
  for (const char* name : {"http", "port"}) {
    if (!profile[name].is_array_of_tables()) continue;
    for (toml::node& rule : *profile[name].as_array()) {
      TRY(InlineFile(*rule.as_table(), file.parent_path(), room));
    }
  }
  std::ostringstream text;
  text << toml::toml_formatter(profile, toml::format_flags::none) << '\n';
  TRY(ReadScript(text.view()));
  return text.str();
}

}  // namespace

Expected<std::string> LoadProfile(const Path& file) {
  auto bundled = Bundle(file);
  if (bundled) return bundled;
  return Fail(Fault::kBadInput, "the network profile ", file, ": ", bundled.error().message);
}

Expected<Script> ParseProfile(std::string_view text) {
  auto script = ReadScript(text);
  if (script) return script;
  return Fail(Fault::kBadInput, "the network profile: ", script.error().message);
}

}  // namespace blastcell::network
