#include "engine/network/ledger.h"

#include <fcntl.h>

#include <algorithm>

#include "base/text.h"
#include "codec/json.h"

namespace blastcell::network {
namespace {

constexpr size_t kMaxKeyLogBytes = 8 << 20;
constexpr size_t kMaxEntryValues = 1000;  // Of one entry, the items of its lists included.
constexpr size_t kPreviewBytes = 200;

using Shape = codec::Type::Shape;

// A field that a receipt may set.
struct Column {
  std::string name;
  const codec::Property* member = nullptr;
  // A body has these two as well, and `member` is its hash.
  const codec::Property* size = nullptr;
  const codec::Property* preview = nullptr;

  [[nodiscard]] bool is_body() const { return size != nullptr; }
  [[nodiscard]] bool is_list() const { return member->type().shape == Shape::kList; }
};

struct Table {
  const codec::Property* list = nullptr;  // Of model::Traffic.
  std::string name;
  std::vector<Column> columns;

  [[nodiscard]] const codec::Type& entry_type() const { return list->type().item(); }
};

const codec::Property* PropertyNamed(const codec::Type& type, std::string_view name) {
  const auto found = std::ranges::find(type.properties, name, &codec::Property::name);
  if (found == type.properties.end()) throw std::logic_error(Cat(type.name, " has no ", name));
  return &*found;
}

Table TableFor(std::string_view list) {
  Table table{PropertyNamed(codec::TypeOf<model::Traffic>(), list), std::string(list)};
  const codec::Type& type = table.entry_type();
  // The members that all entries have are the server's to set.
  const size_t inherited = codec::TypeOf<model::TrafficEntry>().properties.size();
  for (const codec::Property& member : std::span(type.properties).subspan(inherited)) {
    table.columns.push_back({member.name, &member});
  }
  for (Column& column : table.columns) {
    if (!column.name.ends_with(kBodyHashSuffix)) continue;
    column.name.resize(column.name.size() - kBodyHashSuffix.size());
    column.size = PropertyNamed(type, column.name + "_size");
    column.preview = PropertyNamed(type, column.name + "_preview");
  }
  for (const Column& body : std::vector(table.columns)) {
    std::erase_if(table.columns, [&](const Column& column) {
      return column.member == body.size || column.member == body.preview;
    });
  }
  return table;
}

const Table& TableOf(Kind kind) {
  static const auto* const tables = [] {
    using model::Traffic;
    const Traffic sample;
    auto* all = new std::vector<Table>();  // Threads may outlive main.
    // In the order of Kind.
    for (const codec::Field& list : codec::FieldsOf(
             sample, &Traffic::dns, &Traffic::connections, &Traffic::http, &Traffic::smtp,
             &Traffic::irc, &Traffic::tls_failures, &Traffic::credentials, &Traffic::transfers,
             &Traffic::messages, &Traffic::queries, &Traffic::second_stages, &Traffic::egress)) {
      all->push_back(TableFor(list.name));
    }
    return all;
  }();
  return tables->at(static_cast<size_t>(kind));
}

bool Fits(const Column& column, const std::string& value) {
  if (column.is_body()) return true;
  const codec::Type& type = column.member->type();
  if (type.shape == Shape::kString || column.is_list()) return value.size() <= kMaxTextBytes;
  const int64_t number = ParseInteger(value).value_or(-1);
  if (type.shape == Shape::kBoolean) return number == 0 || number == 1;
  if (type.shape == Shape::kInteger) return number >= 0;
  return std::ranges::any_of(type.enumerators,
                             [&](const auto& one) { return one.second == number; });
}

template <typename T>
T& MemberAt(void* object, const codec::Property& member) {
  return *reinterpret_cast<T*>(static_cast<char*>(object) + member.offset);
}

// `value` has passed Fits.
void SetMember(void* object, const codec::Property& member, const std::string& value) {
  const codec::Type& type = member.type();
  if (type.shape == Shape::kString) {
    MemberAt<std::string>(object, member) = value;
  } else if (type.shape == Shape::kList) {
    MemberAt<std::vector<std::string>>(object, member).push_back(value);
  } else if (type.shape == Shape::kBoolean) {
    MemberAt<bool>(object, member) = *ParseInteger(value) != 0;
  } else {
    type.set(&MemberAt<char>(object, member), *ParseInteger(value));
  }
}

// What a line of egress.ndjson has before the members of its entry.
struct LineHeading {
  std::string kind;
  std::string time;
};
BOOST_DESCRIBE_STRUCT(LineHeading, (), (kind, time))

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
  if (column->is_body()) {
    if (field.value.empty()) return {};
    if (known == nullptr) known = &entry.values.emplace_back(number, Cat(bodies_.Add())).second;
    if (const Status kept = bodies_.Append(*ParseInteger(*known), field.value); !kept) {
      cuts_.insert(Cat("bodies sent over the network were cut: ", kept.error().message));
    }
  } else if (known != nullptr && entry.values.size() >= kMaxEntryValues) {
    cuts_.insert(
        Cat("an entry of the network's ", table.name, " was cut at ", kMaxEntryValues, " items"));
  } else if (known == nullptr || column->is_list()) {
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

Ledger::BodySummary Ledger::Summarize(size_t body) {
  std::string preview;
  const Sink keep = [&](std::string_view bytes) {
    preview += bytes;
    return Status();
  };
  const auto hash =
      bodies_.Read(body, keep, kPreviewBytes).and_then([&] { return bodies_.Sha256(body); });
  if (!hash) cuts_.insert(Cat("a body sent over the network was lost: ", hash.error().message));
  BodySummary summary{.size = bodies_.Size(body), .preview = Printable(preview, true)};
  if (hash && summary.size > 0) summary.sha256 = *hash;
  return summary;
}

void Ledger::Fill(const Entry& entry, void* described) {
  const Table& table = TableOf(entry.kind);
  const model::TrafficEntry common{entry.id, entry.time_ms};
  for (const auto& [name, view] :
       codec::FieldsOf(common, &model::TrafficEntry::id, &model::TrafficEntry::time_ms)) {
    view.type->set(&MemberAt<char>(described, *PropertyNamed(table.entry_type(), name)),
                   view.type->get(view.value));
  }
  for (const auto& [number, value] : entry.values) {
    const Column& column = table.columns[number];
    if (!column.is_body()) {
      SetMember(described, *column.member, value);
      continue;
    }
    BodySummary body = Summarize(*ParseInteger(value));
    MemberAt<codec::Nullable<std::string>>(described, *column.member) = std::move(body.sha256);
    MemberAt<uint64_t>(described, *column.size) = body.size;
    MemberAt<std::string>(described, *column.preview) = std::move(body.preview);
  }
}

model::Traffic Ledger::Lists() {
  model::Traffic traffic;
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    const codec::Property& list = *TableOf(entry.kind).list;
    Fill(entry, list.type().add(&MemberAt<char>(&traffic, list), "", 0));
  }
  return traffic;
}

Status Ledger::SaveBodies(const Entry& entry, const Path& folder, std::set<std::string>& saved) {
  for (const auto& [column, value] : entry.values) {
    if (!TableOf(entry.kind).columns[column].is_body()) continue;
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
    const Table& table = TableOf(entry.kind);
    const std::shared_ptr<void> described = table.entry_type().make();
    Fill(entry, described.get());
    Json line = codec::ToJson(LineHeading{table.name, FormatTime(entry.time_ms)});
    line.update(codec::ToJson(codec::View{&table.entry_type(), described.get()}));
    lines.append(Dump(line)).append("\n");
    TRY(SaveBodies(entry, folder / "bodies", saved));
  }
  TRY(WriteFile(folder / "egress.ndjson", lines));
  return WriteFile(folder / "tls-keys.log", key_log_);
}

}  // namespace blastcell::network
