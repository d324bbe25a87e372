#include "engine/templates/document.h"

#include <toml++/toml.h>

#include <algorithm>

#include "base/text.h"
#include "base/text_file.h"

namespace blastcell::templates {
namespace {

constexpr int kMaxDepth = 8;
// A triage holds its document once for each version, and every node holds its path.
constexpr size_t kMaxEntries = 2000;  // Of one list or table.
constexpr size_t kMaxPathShown = 200;

Expected<Node> Convert(const toml::node& from, const std::string& file, const std::string& path,
                       int depth) {
  Node node;
  node.where =
      path.empty() ? file : Cat(file, ":", from.source().begin.line, ": ", Printable(path));
  const size_t entries = from.is_table()   ? from.as_table()->size()
                         : from.is_array() ? from.as_array()->size()
                                           : 0;
  if (entries > kMaxEntries) return Mistake(node.where, "more than ", kMaxEntries, " entries");
  if (depth > kMaxDepth) return Mistake(node.where, "nested more than ", kMaxDepth, " deep");
  if (const auto* table = from.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : *table) entries.emplace_back(&key, &value);
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [key, value] : entries) {
      const std::string inner = Cat(path, path.empty() ? "" : ".", key->str());
      Node child = TRY(Convert(*value, file, inner.substr(0, kMaxPathShown), depth + 1));
      child.key = key->str();
      node.children.push_back(std::move(child));
    }
  } else if (const auto* list = from.as_array()) {
    node.kind = Node::Kind::kList;
    for (const toml::node& item : *list) {
      node.children.push_back(TRY(Convert(item, file, path, depth + 1)));
    }
  } else if (const auto* text = from.as_string()) {
    node.kind = Node::Kind::kText;
    node.text = text->get();
  } else if (const auto* number = from.as_integer()) {
    node.kind = Node::Kind::kInteger;
    node.number = number->get();
  } else if (const auto* flag = from.as_boolean()) {
    node.kind = Node::Kind::kFlag;
    node.number = flag->get() ? 1 : 0;
  } else {
    node.kind = Node::Kind::kOther;
  }
  if (node.text.find('\0') != std::string::npos) return Mistake(node.where, "holds a NUL");
  return node;
}

}  // namespace

std::vector<std::string> TextsOf(const std::vector<Line>& lines) {
  std::vector<std::string> texts;
  texts.reserve(lines.size());
  for (const Line& line : lines) texts.push_back(line.text);
  return texts;
}

void Node::Replace(std::string_view from, std::string_view to) {
  key = ReplaceAll(key, from, to);
  text = ReplaceAll(text, from, to);
  for (Node& child : children) child.Replace(from, to);
}

Expected<Node> ParseDocument(std::string_view bytes, const std::string& name, Quoting quoting) {
  if (bytes.size() > kMaxDocumentBytes) {
    return Mistake(name, "larger than ", FormatSize(kMaxDocumentBytes));
  }
  const auto text = NormalizeText(bytes);
  if (!text) return Mistake(name, text.error().message);
  if (static_cast<size_t>(std::ranges::count(*text, '.')) > kMaxDocumentDots) {
    return Mistake(name, "more than ", kMaxDocumentDots, " dots; move long scripts into files");
  }
  try {
    return Convert(toml::parse(*text), name, "", 0);
  } catch (const toml::parse_error& error) {
    const std::vector<std::string> lines = Split(*text, '\n');
    const size_t line = std::clamp<size_t>(error.source().begin.line, 1, lines.size());
    const std::string quote = Cat(", in `", Printable(Trim(lines[line - 1]).substr(0, 80)), "`");
    return Mistake(Cat(name, ":", line), Printable(error.description()),
                   quoting == Quoting::kLine ? quote : "");
  }
}

Expected<Node> ReadDocument(const Path& file, const std::string& name, Quoting quoting) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return Mistake(name, "no such file");
  const auto bytes = ReadFile(file, kMaxDocumentBytes);
  if (!bytes) return Mistake(name, bytes.error().message);
  return ParseDocument(*bytes, name, quoting);
}

Fields::Fields(const Node& table) : table_(table) {
  if (table.kind != Node::Kind::kTable) Refuse(table.where, "must be a table");
}

void Fields::Refuse(const std::string& where, const std::string& why) {
  if (status_) status_ = Mistake(where, why);
}

const Node* Fields::Find(const std::string& key) {
  known_.insert(key);
  const Node* found = nullptr;
  for (const Node& child : table_.children) {
    if (Lower(child.key) != key) continue;
    if (found != nullptr) Refuse(child.where, "is given twice");
    found = &child;
  }
  return found;
}

Line Fields::TextOf(const Node& node) {
  if (node.kind == Node::Kind::kInteger) return {Cat(node.number), node.where};
  if (node.kind != Node::Kind::kText) Refuse(node.where, "must be a text in quotes");
  return {node.text, node.where};
}

Line Fields::Text(const std::string& key) {
  const Node* node = Find(key);
  if (node == nullptr) return {};
  Line line = TextOf(*node);
  if (Trim(line.text).empty()) Refuse(node->where, "is empty");
  return line;
}

std::vector<Line> Fields::Texts(const std::string& key) {
  const Node* node = Find(key);
  if (node == nullptr) return {};
  if (node->kind != Node::Kind::kList) return {Text(key)};
  std::vector<Line> lines;
  for (const Node& item : node->children) {
    lines.push_back(TextOf(item));
    if (Trim(lines.back().text).empty()) Refuse(item.where, "holds an empty text");
  }
  return lines;
}

std::vector<std::pair<std::string, Line>> Fields::Pairs(const std::string& key) {
  const Node* node = Find(key);
  if (node == nullptr) return {};
  if (node->kind != Node::Kind::kTable) {
    Refuse(node->where, R"(must be a table, such as { "a" = "b" })");
    return {};
  }
  std::vector<std::pair<std::string, Line>> pairs;
  for (const Node& child : node->children) {
    if (child.kind == Node::Kind::kTable) Refuse(child.where, "put a key that has dots in quotes");
    pairs.emplace_back(child.key, TextOf(child));
  }
  return pairs;
}

int64_t Fields::Integer(const std::string& key, int64_t fallback, int64_t least, int64_t most) {
  const Node* node = Find(key);
  if (node == nullptr) return fallback;
  const auto value =
      node->kind == Node::Kind::kInteger ? node->number : ParseInteger(Trim(node->text));
  if (value && *value >= least && *value <= most) return *value;
  Refuse(node->where, Cat("must be a whole number from ", least, " to ", most));
  return fallback;
}

int64_t Fields::Mebibytes(const std::string& key, int64_t least, int64_t most) {
  const Node* node = Find(key);
  if (node == nullptr) return 0;
  const std::string text =
      node->kind == Node::Kind::kInteger ? Cat(node->number) : Lower(Trim(node->text));
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view unit = Trim(std::string_view(text).substr(digits));
  int64_t scale = 0;
  if (unit.empty() || unit == "m" || unit == "mb" || unit == "mib") scale = 1;
  if (unit == "g" || unit == "gb" || unit == "gib") scale = 1024;
  const int64_t value =
      std::min(ParseInteger(text.substr(0, digits)).value_or(0), most + 1) * scale;
  if (value >= least && value <= most) return value;
  Refuse(node->where, Cat("must be a whole number of MiB from ", least, " to ", most,
                          R"(, or a size such as "2 GiB")"));
  return 0;
}

bool Fields::Flag(const std::string& key, bool fallback) {
  const Node* node = Find(key);
  if (node == nullptr) return fallback;
  if (node->kind != Node::Kind::kFlag) Refuse(node->where, "must be true or false");
  return node->number != 0;
}

Status Fields::Finish() {
  // A misspelt key explains more than the missing one that follows from it.
  for (const Node& child : table_.children) {
    if (table_.kind != Node::Kind::kTable || known_.contains(Lower(child.key))) continue;
    return Mistake(child.where, "unknown key; the keys here are ",
                   Join({known_.begin(), known_.end()}, ", "));
  }
  return status_;
}

}  // namespace blastcell::templates
