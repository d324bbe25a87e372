#include "engine/network/ledger.h"

#include <fcntl.h>

#include <algorithm>

#include "base/text.h"
#include "codec/json.h"

namespace blastcell::network {
namespace {

constexpr size_t kMaxKeyLogBytes = 8 << 20;
constexpr size_t kMaxValues = 1000;  // Of one entry, the items of its lists included.
constexpr size_t kPreviewBytes = 200;

enum Type { kText, kNumber, kFlag, kList, kBody };
struct Column {
  std::string name;
  Type type = kText;
  std::vector<std::string> choices;  // If any, the first stands until the field is set.
};
struct Table {
  std::string name;
  std::vector<Column> columns;
};

Table OfConnection(Table table) {
  table.columns.insert(table.columns.begin(), {{"connection", kNumber}, {"source_port", kNumber}});
  return table;
}

const Table& TableOf(Kind kind) {
  static const Column outcome{"outcome", kText, {"denied", "faked", "allowed"}};
  // clang-format off
  static const Table tables[] = {
      OfConnection({"dns", {{"name"}, {"type"}, {"resolver"},
                            {"result", kText, {"answered", "nxdomain", "refused"}},
                            {"answers", kList}, {"scripted", kFlag}}}),
      {"connections", {{"protocol", kText, {"tcp", "udp", "icmp"}}, {"address"}, {"port", kNumber},
                       {"source_port", kNumber}, {"name"}, {"address_made_up", kFlag}, outcome,
                       {"reason"}, {"service"}, {"tls", kFlag}, {"server_name"}, {"data", kBody},
                       {"reply", kBody}}},
      OfConnection({"http", {{"method"}, {"host"}, {"path"}, {"tls", kFlag}, {"port", kNumber},
                             {"user_agent"}, {"headers"}, {"body", kBody}, {"status", kNumber},
                             {"response_type"}, {"response", kBody}, {"response_made_up", kFlag},
                             {"scripted", kFlag}}}),
      OfConnection({"smtp", {{"from"}, {"to", kList}, {"subject"}, {"message", kBody}}}),
      OfConnection({"irc", {{"nick"}, {"user"}, {"channels", kList}, {"lines", kList}}}),
      OfConnection({"tls_failures", {{"server_name"}, {"reason"}}}),
      OfConnection({"credentials", {{"service"}, {"user"}, {"password"}}}),
      OfConnection({"transfers", {{"service"}, {"direction", kText, {"download", "upload"}},
                                  {"path"}, {"content", kBody}}}),
      OfConnection({"messages", {{"service"}, {"topic"}, {"text"}}}),
      OfConnection({"queries", {{"user"}, {"database"}, {"text"}}}),
      OfConnection({"second_stages", {{"host"}, {"port", kNumber}, {"path"}, {"content", kBody}}}),
      {"egress", {{"host"}, {"port", kNumber}, {"address"}, outcome, {"reason"}}},
  };
  // clang-format on
  static_assert(std::size(tables) == static_cast<size_t>(Kind::kCount));
  return tables[static_cast<size_t>(kind)];
}

bool Fits(const Column& column, const std::string& value) {
  if (column.type == kBody) return true;
  if (column.type == kNumber) return ParseInteger(value).value_or(-1) >= 0;
  return value.size() <= kMaxTextBytes &&
         (column.choices.empty() || std::ranges::count(column.choices, value) > 0);
}

Failure Malformed() { return Fail(Fault::kLab, "a receipt is malformed"); }

}  // namespace

const std::string* Ledger::Entry::Find(size_t column) const {
  for (const auto& [number, value] : values) {
    if (number == column) return &value;
  }
  return nullptr;
}

bool Ledger::Admit(Kind kind, Usage more) {
  Usage& used = usage_[static_cast<size_t>(kind)];
  const bool too_many = used.entries + more.entries > kMaxEntries;
  if (too_many || used.bytes >= kMaxListBytes) {
    cuts_.insert(Cat("the network's list of ", TableOf(kind).name, " was cut at ",
                     too_many ? Cat(kMaxEntries, " entries") : FormatSize(kMaxListBytes)));
    return false;
  }
  used.entries += more.entries;
  used.bytes += more.bytes;
  return true;
}

Status Ledger::Record(uint64_t id, Kind kind, const std::vector<Field>& fields, int64_t time_ms) {
  if (kind >= Kind::kCount) return Malformed();
  const std::lock_guard lock(mutex_);
  if (!by_id_.contains(id)) {
    if (!Admit(kind, {.entries = 1})) return {};
    by_id_[id] = entries_.size();
    entries_.push_back({id, kind, time_ms});
  }
  Entry& entry = entries_[by_id_[id]];
  if (entry.kind != kind) return Malformed();
  for (const Field& field : fields) TRY(Set(entry, field));
  return {};
}

Status Ledger::Set(Entry& entry, const Field& field) {
  const Table& table = TableOf(entry.kind);
  const auto column = std::ranges::find(table.columns, field.name, &Column::name);
  if (column == table.columns.end() || !Fits(*column, field.value)) return Malformed();
  const size_t number = column - table.columns.begin();
  const std::string* known = entry.Find(number);
  if (column->type == kBody) {
    if (field.value.empty()) return {};
    if (known == nullptr) known = &entry.values.emplace_back(number, Cat(bodies_.Add())).second;
    if (const Status kept = bodies_.Append(*ParseInteger(*known), field.value); !kept) {
      cuts_.insert(Cat("bodies sent over the network were cut: ", kept.error().message));
    }
  } else if (known != nullptr && entry.values.size() >= kMaxValues) {
    cuts_.insert(
        Cat("an entry of the network's ", table.name, " was cut at ", kMaxValues, " items"));
  } else if (known == nullptr || column->type == kList) {
    std::string value = ValidUtf8(field.value);
    if (Admit(entry.kind, {.bytes = value.size() + sizeof entry.values[0]})) {
      entry.values.emplace_back(number, std::move(value));
    }
  }
  return {};
}

Status Ledger::AddKey(std::string_view line) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == ' '; };
  if (line.size() > 256 || !std::ranges::all_of(line, plain)) return Malformed();
  const std::lock_guard lock(mutex_);
  if (key_log_.size() < kMaxKeyLogBytes) {
    key_log_.append(line).append("\n");
  } else {
    cuts_.insert(Cat("the TLS key log was cut at ", FormatSize(kMaxKeyLogBytes)));
  }
  return {};
}

void Ledger::NoteCut(const std::string& sentence) {
  const std::lock_guard lock(mutex_);
  cuts_.insert(sentence);
}

std::vector<std::string> Ledger::Cuts() {
  const std::lock_guard lock(mutex_);
  return {cuts_.begin(), cuts_.end()};
}

void Ledger::RenderBody(const std::string& name, const std::string* number, Json& into) {
  into[name + "_sha256"] = nullptr;
  uint64_t size = 0;
  std::string preview;
  if (number != nullptr) {
    const size_t body = *ParseInteger(*number);
    const Sink keep = [&](std::string_view bytes) {
      preview += bytes;
      return Status();
    };
    size = bodies_.Size(body);
    const auto hash =
        bodies_.Read(body, keep, kPreviewBytes).and_then([&] { return bodies_.Sha256(body); });
    if (!hash) cuts_.insert(Cat("a body sent over the network was lost: ", hash.error().message));
    if (hash && size > 0) into[name + "_sha256"] = *hash;
  }
  into[name + "_size"] = size;
  into[name + "_preview"] = Printable(preview, true);
}

Json Ledger::Render(const Entry& entry) {
  Json result = {{"id", entry.id}, {"time_ms", entry.time_ms}};
  size_t number = 0;
  for (const Column& column : TableOf(entry.kind).columns) {
    const std::string* value = entry.Find(number);
    switch (column.type) {
      case kText:
        result[column.name] = value != nullptr         ? *value
                              : column.choices.empty() ? ""
                                                       : column.choices[0];
        break;
      case kNumber:
        result[column.name] = value != nullptr ? *ParseInteger(*value) : 0;
        break;
      case kFlag:
        result[column.name] = value != nullptr && *value == "1";
        break;
      case kList:
        result[column.name] = Json::array();
        for (const auto& [of, item] : entry.values) {
          if (of == number) result[column.name].push_back(item);
        }
        break;
      case kBody:
        RenderBody(column.name, value, result);
    }
    ++number;
  }
  return result;
}

model::Traffic Ledger::Lists() {
  Json report = codec::ToJson(model::Traffic());
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) report[TableOf(entry.kind).name].push_back(Render(entry));
  return codec::FromJson<model::Traffic>(report, "network").value();
}

Status Ledger::SaveBodies(const Entry& entry, const Path& folder, std::set<std::string>& saved) {
  for (const auto& [column, value] : entry.values) {
    if (TableOf(entry.kind).columns[column].type != kBody) continue;
    const size_t body = *ParseInteger(value);
    const std::string hash = TRY(bodies_.Sha256(body));
    if (bodies_.Size(body) == 0 || !saved.insert(hash).second) continue;
    TRY(MakeFolders(folder));
    const Fd file = TRY(OpenFile(folder / hash, O_WRONLY | O_CREAT | O_TRUNC, 0644));
    TRY(bodies_.Read(body, SinkTo(file.get())));
  }
  return {};
}

Status Ledger::Save(const Path& folder) {
  const std::lock_guard lock(mutex_);
  std::string lines;
  std::set<std::string> saved;
  for (const Entry& entry : entries_) {
    Json line = {{"kind", TableOf(entry.kind).name}, {"time", FormatTime(entry.time_ms)}};
    line.update(Render(entry));
    lines.append(Dump(line)).append("\n");
    TRY(SaveBodies(entry, folder / "bodies", saved));
  }
  TRY(WriteFile(folder / "egress.ndjson", lines));
  return WriteFile(folder / "tls-keys.log", key_log_);
}

}  // namespace blastcell::network
