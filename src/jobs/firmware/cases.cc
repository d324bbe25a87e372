#include "jobs/firmware/cases.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "base/text_file.h"
#include "engine/templates/document.h"
#include "jobs/firmware/pattern.h"
#include "jobs/firmware/step.h"

namespace blastcell::firmware {
namespace {

using templates::Fields;
using templates::Line;
using templates::Mistake;
using templates::Node;

constexpr size_t kMaxWhere = 400;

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

std::vector<device::Pair> PairsOf(Fields& fields, const std::string& key) {
  std::vector<device::Pair> pairs;
  for (const auto& [name, value] : fields.Pairs(key)) pairs.push_back({name, value.text});
  return pairs;
}

std::string Checked(Fields& fields, const Line& pattern) {
  const std::string mistake = PatternMistake(pattern.text);
  if (!mistake.empty()) fields.Refuse(pattern.where, mistake);
  return pattern.text;
}

Expected<Expectation> ReadExpectation(const Node* table) {
  if (table == nullptr) return Expectation();
  if (table->kind != Node::Kind::kTable) return Mistake(table->where, "must be a table");
  Fields fields(*table);
  Expectation expect = {.body = Checked(fields, fields.Text("body")),
                        .file = fields.Text("file").text,
                        .callback = fields.Text("callback").text};
  if (const int64_t status = fields.Integer("status", -1, 0, 999); status >= 0) {
    expect.status = static_cast<int>(status);
  }
  TRY(fields.Finish());
  return expect;
}

std::string FromHex(Fields& fields, const Line& line) {
  std::string digits = line.text;
  std::erase(digits, ' ');
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    const auto byte = ParseInteger(digits.substr(at, 2), 16).value_or(-1);
    if (byte < 0 || at + 1 == digits.size())
      fields.Refuse(line.where, "must be pairs of hex digits");
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Expected<Case> ReadAction(Fields& fields, const Node& table) {
  Case one = {.name = fields.Text("name").text};
  const Line http = fields.Text("http");
  const Line command = fields.Text("command");
  const Line script = fields.Text("script");
  const int64_t tcp = fields.Integer("tcp", 0, 1, 65535);
  const int64_t udp = fields.Integer("udp", 0, 1, 65535);
  if (http) {
    const bool bare = http.text.starts_with('/');
    if (!bare && http.text.find(' ') == std::string::npos) {
      fields.Refuse(http.where, "must read like \"GET /path\"");
    }
    one.request = (bare ? "GET " : "") + http.text;
    one.port = fields.Integer("port", 80, 1, 65535);
    one.headers = PairsOf(fields, "headers");
    one.body = fields.Text("body").text;
  } else if (command || script) {
    one.kind = CaseKind::kCommand;
    one.request = command.text + script.text;
  } else {
    one.kind = tcp != 0 ? CaseKind::kTcp : CaseKind::kUdp;
    one.port = tcp + udp;
    one.request = fields.Text("send").text + FromHex(fields, fields.Text("send_hex"));
  }
  const bool given[] = {bool{http}, bool{command}, bool{script}, tcp != 0, udp != 0};
  if (std::ranges::count(given, true) != 1) {
    fields.Refuse(table.where, "needs exactly one of http, tcp, udp, command and script");
  }
  const Line side = fields.Text("side");
  one.from_wan = Lower(side.text) == "wan";
  if (side && !one.from_wan && Lower(side.text) != "lan")
    fields.Refuse(side.where, "is lan or wan");
  one.timeout_seconds = fields.Integer("timeout", tcp + udp != 0 ? 3 : 20, 1, 600);
  one.expect = TRY(ReadExpectation(fields.Find("expect")));
  return one;
}

// About what it takes in memory, before its names are filled in.
size_t BytesOf(const Case& one) {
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
Status Permute(std::vector<Case>& cases, const Node* table, std::vector<device::Pair> Case::*into) {
  if (table == nullptr) return {};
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
        TRY(Spend(bytes, BytesOf(one), axis.where));
      }
    }
    cases = std::move(grown);
  }
  return {};
}

Status Add(CaseFile& file, const Node& table, bool is_setup) {
  if (table.kind != Node::Kind::kTable) return Mistake(table.where, "must be a table");
  Fields fields(table);
  is_setup = fields.Flag("setup", is_setup);
  std::vector<Case> cases(1);
  cases[0] = TRY(ReadAction(fields, table));
  std::vector<Case>& all = is_setup ? file.setup : file.cases;
  if (cases[0].name.empty()) cases[0].name = Cat(is_setup ? "setup " : "case ", all.size() + 1);
  int64_t mutations = 0;
  if (is_setup) {
    for (const auto& [name, pattern] : fields.Pairs("keep")) {
      cases[0].keep.push_back({name, Checked(fields, pattern)});
    }
  } else if (cases[0].kind != CaseKind::kCommand) {
    mutations = fields.Integer("mutate", 0, 0, kMaxCases);
  }
  const uint64_t seed = fields.Integer("seed", 1, 0, 1 << 30);
  TRY(Permute(cases, fields.Find("values"), &Case::values));
  TRY(Permute(cases, fields.Find("nvram"), &Case::nvram));
  TRY(fields.Finish());
  if (all.size() + cases.size() * (mutations + 1) > kMaxCases) {
    return Mistake(table.where, "makes more than the limit of ", kMaxCases, " cases");
  }
  for (const Case& base : cases) {
    const auto step = StepFor(base, {}, "");
    if (!step) return Mistake(table.where, step.error().message);
    const size_t bytes = std::max(BytesOf(base), step->payload.size());
    TRY(Spend(file.bytes, bytes * (mutations + 1), table.where));
    all.push_back(base);
    for (int64_t number = 1; number <= mutations; ++number) {
      Case& mutant = all.emplace_back(base);
      mutant.name += Cat(" mutation ", number);
      mutant.mutation = seed << 32 | number;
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
    TRY(Add(file, NodeOf(*value, where), false));
  }
  return {};
}

Status ReadToml(CaseFile& file, std::string_view bytes, const std::string& name) {
  const Node document = TRY(templates::ParseDocument(bytes, name));
  Fields fields(document);
  for (const std::string key : {"setup", "case"}) {
    const Node* list = fields.Find(key);
    if (list == nullptr) continue;
    for (const Node& table :
         list->kind == Node::Kind::kList ? list->children : std::vector{*list}) {
      TRY(Add(file, table, key == "setup"));
    }
  }
  return fields.Finish();
}

}  // namespace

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
