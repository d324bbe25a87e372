#include "jobs/firmware/cases.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "base/text_file.h"
#include "engine/templates/typed_document.h"
#include "jobs/firmware/pattern.h"
#include "jobs/firmware/step.h"

namespace blastcell::firmware {
namespace {

using templates::DecodeTable;
using templates::Line;
using templates::Mistake;
using templates::Node;

constexpr size_t kMaxWhere = 400;

// The tables of a case file, as people write them.
struct CaseFileTable {
  std::optional<Node> setup;  // Each is one table, or a list of them.
  std::optional<Node> case_;
};
BOOST_DESCRIBE_STRUCT(CaseFileTable, (), (setup, case_))

struct CaseTable {
  Line name;
  std::optional<bool> setup;
  Line http;
  std::optional<uint16_t> port;
  std::optional<bool> tls;
  std::vector<templates::Pair> headers;
  Line body;
  std::optional<uint16_t> tcp;
  std::optional<uint16_t> udp;
  Line send;
  Line send_hex;
  Line command;
  Line script;
  Line side;
  std::optional<int64_t> timeout;
  std::optional<Node> expect;
  std::vector<templates::Pair> keep;
  std::optional<Node> values;
  std::optional<Node> nvram;
  size_t mutate = 0;
  uint64_t seed = 1;

  static void Annotate(codec::Notes<CaseTable>& notes) {
    notes(&CaseTable::port).Range(1, 65535);
    notes(&CaseTable::tcp).Range(1, 65535);
    notes(&CaseTable::udp).Range(1, 65535);
    notes(&CaseTable::timeout).Range(1, 600);
    notes(&CaseTable::mutate).Range(0, kMaxCases);
    notes(&CaseTable::seed).Range(0, 1 << 30);
  }
};
BOOST_DESCRIBE_STRUCT(CaseTable, (),
                      (name, setup, http, port, tls, headers, body, tcp, udp, send, send_hex,
                       command, script, side, timeout, expect, keep, values, nvram, mutate, seed))

struct ExpectTable {
  std::optional<int> status;
  Line body;
  Line file;
  Line callback;

  static void Annotate(codec::Notes<ExpectTable>& notes) {
    notes(&ExpectTable::status).Range(0, 999);
  }
};
BOOST_DESCRIBE_STRUCT(ExpectTable, (), (status, body, file, callback))

// A JSON line as the TOML reader would have given it.
Node NodeOf(const Json& value, const std::string& where) {
  Node node = {.where = where};
  if (value.is_structured()) {
    node.kind = value.is_array() ? Node::Kind::kList : Node::Kind::kTable;
    for (const auto& [key, member] : value.items()) {
      const std::string inner = Cat(where, ": ", Printable(key));
      node.children.push_back(NodeOf(member, inner.substr(0, kMaxWhere)));
      node.children.back().key = key;
    }
  } else if (value.is_string()) {
    node.kind = Node::Kind::kText;
    node.text = value.get<std::string>();
  } else if (value.is_number_integer() || value.is_boolean()) {
    node.kind = value.is_boolean() ? Node::Kind::kFlag : Node::Kind::kInteger;
    node.number = value.is_boolean() ? int64_t{value.get<bool>()} : value.get<int64_t>();
  } else {
    node.kind = Node::Kind::kOther;
  }
  return node;
}

Status CheckPattern(const Line& pattern) {
  const std::string mistake = PatternMistake(pattern.text);
  return mistake.empty() ? Status() : Mistake(pattern.where, mistake);
}

Expected<Expectation> ReadExpectation(const Node& node) {
  const ExpectTable table = TRY(DecodeTable<ExpectTable>(node));
  TRY(CheckPattern(table.body));
  return Expectation{table.status, table.body.text, table.file.text, table.callback.text};
}

Expected<std::string> BytesOfHex(const Line& line) {
  std::string digits = line.text;
  std::erase(digits, ' ');
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    const auto byte = ParseInteger(digits.substr(at, 2), 16).value_or(-1);
    if (byte < 0 || at + 1 == digits.size()) {
      return Mistake(line.where, "must be pairs of hex digits");
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// Refuses the keys that would have no effect on this kind of case.
Status CheckKeysApply(const Node& node, const CaseTable& table, bool is_setup) {
  const auto only_if = [&](bool applies, const char* rule, auto... members) -> Status {
    if (applies) return {};
    for (const codec::Field& field : codec::FieldsOf(table, members...)) {
      for (const Node& given : node.children) {
        if (Lower(given.key) == field.name) return Mistake(given.where, rule);
      }
    }
    return {};
  };
  const bool is_raw = table.tcp || table.udp;
  TRY(only_if(bool{table.http}, "goes only with http", &CaseTable::port, &CaseTable::headers,
              &CaseTable::body));
  TRY(only_if(table.http || table.tcp, "goes only with http and tcp", &CaseTable::tls));
  TRY(only_if(is_raw, "goes only with tcp and udp", &CaseTable::send, &CaseTable::send_hex));
  TRY(only_if(is_setup, "goes only with a set-up step", &CaseTable::keep));
  return only_if(!is_setup && (is_raw || table.http),
                 "goes only with http, tcp and udp, and not in set-up", &CaseTable::mutate);
}

Expected<Case> ReadCase(const Node& node, const CaseTable& table, bool is_setup) {
  const bool given[] = {bool{table.http}, bool{table.command}, bool{table.script},
                        table.tcp.has_value(), table.udp.has_value()};
  if (std::ranges::count(given, true) != 1) {
    return Mistake(node.where, "needs exactly one of http, tcp, udp, command and script");
  }
  TRY(CheckKeysApply(node, table, is_setup));
  Case one = {.name = table.name.text, .tls = table.tls};
  if (table.http) {
    const bool bare = table.http.text.starts_with('/');
    if (!bare && table.http.text.find(' ') == std::string::npos) {
      return Mistake(table.http.where, "must read like \"GET /path\"");
    }
    one.request = (bare ? "GET " : "") + table.http.text;
    one.port = table.port.value_or(table.tls.value_or(false) ? 443 : 80);
    for (const auto& [name, value] : table.headers) one.headers.push_back({name, value.text});
    one.body = table.body.text;
  } else if (table.command || table.script) {
    one.kind = CaseKind::kCommand;
    one.request = table.command.text + table.script.text;
  } else {
    one.kind = table.tcp ? CaseKind::kTcp : CaseKind::kUdp;
    one.port = table.tcp.value_or(table.udp.value_or(0));
    one.request = table.send.text + TRY(BytesOfHex(table.send_hex));
  }
  one.from_wan = Lower(table.side.text) == "wan";
  if (table.side && !one.from_wan && Lower(table.side.text) != "lan") {
    return Mistake(table.side.where, "is lan or wan");
  }
  one.timeout_seconds = table.timeout.value_or(table.tcp || table.udp ? 3 : 20);
  if (table.expect) one.expect = TRY(ReadExpectation(*table.expect));
  for (const auto& [name, pattern] : table.keep) {
    TRY(CheckPattern(pattern));
    one.keep.push_back({name, pattern.text});
  }
  return one;
}

// About what it takes in memory, before its names are filled in.
size_t SizeOf(const Case& one) {
  size_t bytes = one.name.size() + one.request.size() + one.body.size() + one.expect.body.size() +
                 one.expect.file.size() + one.expect.callback.size();
  for (const auto* pairs : {&one.headers, &one.values, &one.nvram, &one.keep}) {
    for (const device::Pair& pair : *pairs)
      bytes += sizeof pair + pair.name.size() + pair.value.size();
  }
  return bytes;
}

// Counts `more` bytes into `total`.
Status Spend(size_t& total, size_t more, const std::string& where) {
  total += more;
  if (total <= kMaxExpandedBytes) return {};
  return Mistake(where, "expands past the limit of ", FormatSize(kMaxExpandedBytes));
}

// One copy of each case for each value of each key of `table`.
Status Permute(std::vector<Case>& cases, const std::optional<Node>& table,
               std::vector<device::Pair> Case::*into) {
  if (!table) return {};
  if (table->kind != Node::Kind::kTable) return Mistake(table->where, "must be a table");
  if (table->children.size() > kMaxNames) {
    return Mistake(table->where, "has more than the limit of ", kMaxNames, " names");
  }
  for (const Node& axis : table->children) {
    const std::vector<Node> values =
        axis.kind == Node::Kind::kList ? axis.children : std::vector{axis};
    if (values.empty()) return Mistake(axis.where, "is empty");
    if (cases.size() * values.size() > kMaxCases) {
      return Mistake(axis.where, "makes more than the limit of ", kMaxCases, " cases");
    }
    std::vector<Case> grown;
    size_t bytes = 0;
    for (const Case& base : cases) {
      for (const Node& value : values) {
        const bool is_number = value.kind == Node::Kind::kInteger;
        if (!is_number && value.kind != Node::Kind::kText) {
          return Mistake(value.where, "must be a text or a whole number");
        }
        const std::string text = is_number ? Cat(value.number) : value.text;
        Case& one = grown.emplace_back(base);
        (one.*into).push_back({axis.key, text});
        if (values.size() > 1) one.name += Cat(" ", axis.key, "=", text.substr(0, 40));
        TRY(Spend(bytes, SizeOf(one), axis.where));
      }
    }
    cases = std::move(grown);
  }
  return {};
}

Status AddCases(CaseFile& file, const Node& node, bool in_setup) {
  const CaseTable table = TRY(DecodeTable<CaseTable>(node));
  const bool is_setup = table.setup.value_or(in_setup);
  std::vector<Case> cases(1);
  cases[0] = TRY(ReadCase(node, table, is_setup));
  std::vector<Case>& all = is_setup ? file.setup : file.cases;
  if (cases[0].name.empty()) cases[0].name = Cat(is_setup ? "setup " : "case ", all.size() + 1);
  TRY(Permute(cases, table.values, &Case::values));
  TRY(Permute(cases, table.nvram, &Case::nvram));
  if (all.size() + cases.size() * (table.mutate + 1) > kMaxCases) {
    return Mistake(node.where, "makes more than the limit of ", kMaxCases, " cases");
  }
  for (const Case& base : cases) {
    const auto step = StepFor(base, {}, "");
    if (!step) return Mistake(node.where, step.error().message);
    const size_t bytes = std::max(SizeOf(base), step->payload.size());
    TRY(Spend(file.bytes, bytes * (table.mutate + 1), node.where));
    all.push_back(base);
    for (uint64_t number = 1; number <= table.mutate; ++number) {
      Case& mutant = all.emplace_back(base);
      mutant.name += Cat(" mutation ", number);
      mutant.mutation = table.seed << 32 | number;
      mutant.expect = {};  // It only has to be survived.
    }
  }
  return {};
}

Status ReadLines(CaseFile& file, const std::string& text, const std::string& name) {
  int number = 0;
  for (const std::string& line : Split(text, '\n')) {
    const std::string where = Cat(name, ":", ++number);
    if (Trim(line).empty()) continue;
    const auto value = ParseJson(line);
    if (!value) return Mistake(where, value.error().message);
    TRY(AddCases(file, NodeOf(*value, where), false));
  }
  return {};
}

Status ReadToml(CaseFile& file, std::string_view bytes, const std::string& name) {
  const Node document = TRY(templates::ParseDocument(bytes, name));
  const CaseFileTable tables = TRY(DecodeTable<CaseFileTable>(document));
  for (const bool in_setup : {true, false}) {
    const std::optional<Node>& list = in_setup ? tables.setup : tables.case_;
    if (!list) continue;
    for (const Node& node : list->kind == Node::Kind::kList ? list->children : std::vector{*list}) {
      TRY(AddCases(file, node, in_setup));
    }
  }
  return {};
}

}  // namespace

bool SetsNvram(const CaseFile& file) {
  const auto sets = [](const Case& one) { return !one.nvram.empty(); };
  return std::ranges::any_of(file.setup, sets) || std::ranges::any_of(file.cases, sets);
}

Expected<CaseFile> ParseCases(std::string_view bytes, const std::string& name) {
  const auto text = NormalizeText(bytes);
  if (!text) return Mistake(name, text.error().message);
  CaseFile file;
  const bool is_json = Trim(*text).starts_with('{') || Lower(name).ends_with(".jsonl");
  TRY(is_json ? ReadLines(file, *text, name) : ReadToml(file, bytes, name));
  if (file.cases.empty()) return Mistake(name, "has no case");
  // Reports, and diffs of them, go by name.
  std::set<std::string> names;
  for (size_t n = 0; n < file.cases.size(); ++n) {
    if (!names.insert(file.cases[n].name).second) file.cases[n].name += Cat(" #", n + 1);
  }
  return file;
}

}  // namespace blastcell::firmware
