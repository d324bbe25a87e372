#include "server/cluster/records.h"

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "server/http/url.h"

namespace blastcell::cluster {
namespace {

constexpr char kRecordStream[] = "records";
constexpr size_t kMaxIdBytes = 256;
constexpr Millis kMarkLifetime = 24h;

std::string Token(std::string_view text) {
  std::string token;
  for (const char c : text) {
    const bool plain = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
    token += plain ? std::string(1, c) : "%" + Hex({&c, 1});
  }
  return token.empty() ? "%" : token;
}

// A record as a message of the stream.
struct RecordMessage {
  std::string write;                 // Tells one write from another.
  codec::Any body;                   // Null marks a deletion.
  std::optional<uint64_t> position;  // Absent in the first write.

  static void Annotate(codec::Notes<RecordMessage>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(RecordMessage, (), (write, body, position))

struct PurgeRequest {
  std::string filter;
  uint64_t seq = 0;  // The first that stays.
};
BOOST_DESCRIBE_STRUCT(PurgeRequest, (), (filter, seq))

Records::Entry EntryFromMessage(std::string id, const StreamMessage& stored) {
  Records::Entry entry{{std::move(id), stored.sequence, 0, stored.time}};
  const auto message = codec::Decode<RecordMessage>(stored.data, "record", codec::Unknown::kSkip);
  if (!message) return entry;
  entry.write_id = message->write;
  if (Json body = ParseJson(message->body.json).value_or(Json()); !body.is_null()) {
    entry.body = std::make_shared<const Json>(std::move(body));
    entry.position = message->position.value_or(stored.sequence);
  }
  return entry;
}

}  // namespace

Status Records::Prepare() { return nats_.EnsureStream(kRecordStream, {.max_msgs_per_subject = 1}); }

std::string Records::SubjectOf(std::string_view kind, std::string_view id) const {
  return nats_.Subject(Cat(kRecordStream, ".", Token(kind), ".", Token(id)));
}

Expected<Records::Entry> Records::GetEntry(std::string_view kind, std::string_view id) {
  if (id.size() > kMaxIdBytes) return Entry{{std::string(id)}};
  const StreamMessage stored = TRY(nats_.FetchLast(kRecordStream, SubjectOf(kind, id)));
  return EntryFromMessage(std::string(id), stored);
}

Expected<Revision> Records::SwapText(std::string_view kind, const Revision& old,
                                     const std::string& text) {
  if (old.id.size() > kMaxIdBytes) return Fail(Fault::kBadInput, "a record's id is too long");
  RecordMessage message{NewId("w")};
  if (!text.empty()) message.body.json = text;
  if (old.position != 0) message.position = old.position;
  Nats::Headers headers{{"Nats-Expected-Last-Subject-Sequence", Cat(old.revision)}};
  // A replicated stream of NATS 2.9 checks a revision only before it proposes the write, so two
  // writers can both pass. It finds equal ids when it applies them.
  if (old.revision != 0) headers["Nats-Msg-Id"] = Cat("after-", old.revision);
  const auto reply = nats_.Call(SubjectOf(kind, old.id), codec::Encode(message), headers);
  if (reply && !reply->duplicate) {
    last_written_ = reply->sequence;
    return Revision{old.id, reply->sequence,
                    text.empty() ? 0 : message.position.value_or(reply->sequence)};
  }
  if (!reply && reply.error().fault != Fault::kConflict) return Failure(reply.error());
  const Entry winner = TRY(GetEntry(kind, old.id));
  // An earlier try, whose answer was lost.
  if (winner.write_id == message.write) return static_cast<const Revision&>(winner);
  return Fail(Fault::kConflict, kind, " ", old.id, " was changed meanwhile");
}

Status Records::Erase(std::string_view kind, const Revision& old) {
  TRY(SwapText(kind, old, ""));
  return {};
}

Status Records::Rewrite(std::string_view kind, std::string_view id, const Rewriter& rewrite) {
  for (int tries = 0; tries < 100; ++tries) {
    const Entry old = TRY(GetEntry(kind, id));
    const std::optional<std::string> text = TRY(rewrite(old));
    if (!text) return {};
    const auto swapped = SwapText(kind, old, *text);
    if (swapped) return {};
    if (swapped.error().fault != Fault::kConflict) return Failure(swapped.error());
  }
  return Fail(Fault::kLab, "NATS keeps refusing the write of ", kind, " ", id);
}

Status Records::PutText(std::string_view kind, std::string_view id, const std::string& text) {
  return Rewrite(kind, id, [&](const Entry& old) -> Expected<std::optional<std::string>> {
    if ((old.body ? Dump(*old.body) : "") == text) return std::nullopt;
    return text;
  });
}

Status Records::SetAside(const Error& damage) {
  const std::lock_guard lock(mutex_);
  if (logged_.insert(damage.message).second) Log(damage.message);
  return {};
}

Status Records::Refresh(const std::string& kind, Copy& copy, Deadline deadline) {
  if (WallMillis() - copy.refreshed_at > kMarkLifetime.count() / 2) {  // It may miss deletions.
    copy.revision = 0;
    copy.positions.clear();
    copy.entries.clear();
    copy.refreshed_at = WallMillis();
  }
  const uint64_t surely_stored = last_written_;
  const std::string prefix = nats_.Subject(Cat(kRecordStream, ".", Token(kind), "."));
  for (;; deadline = After(30s)) {
    const StreamMessage next =
        TRY(nats_.FetchNext(kRecordStream, prefix + "*", copy.revision + 1, deadline));
    if (next.sequence == 0) break;
    copy.revision = next.sequence;
    Entry entry = EntryFromMessage(http::Unescape(next.subject.substr(prefix.size())), next);
    if (const auto old = copy.positions.extract(entry.id)) copy.entries.erase(old.mapped());
    if (!entry.body) continue;
    const uint64_t position = copy.positions[entry.id] = entry.position;
    copy.entries[position] = std::move(entry);
  }
  // Spares the server a search through the same records of other kinds each time.
  copy.revision = std::max(copy.revision, surely_stored);
  copy.refreshed_at = WallMillis();
  return {};
}

Status Records::ScanEntries(const std::string& kind, const std::function<bool(const Entry&)>& visit,
                            bool newest_first) {
  const Deadline deadline = After(30s);
  std::unique_lock finding(mutex_);
  Copy& copy = copies_[kind];
  finding.unlock();
  const std::lock_guard lock(copy.mutex);
  TRY(Refresh(kind, copy, deadline));
  const auto show = [&](const auto& pair) { return visit(pair.second); };
  (void)(newest_first ? std::all_of(copy.entries.rbegin(), copy.entries.rend(), show)
                      : std::all_of(copy.entries.begin(), copy.entries.end(), show));
  return {};
}

Expected<std::vector<Records::Entry>> Records::ListEntries(const std::string& kind) {
  std::vector<Entry> all;
  TRY(ScanEntries(kind, [&](const Entry& entry) {
    all.push_back(entry);
    return true;
  }));
  return all;
}

Expected<int64_t> Records::ServerTime() {
  std::unique_lock lock(mutex_);
  if (server_time_ == 0 || Now() - server_time_read_ > 1min) {
    lock.unlock();
    TRY(nats_.Call(SubjectOf("clock", "now"), "{}"));
    const Entry stamped = TRY(GetEntry("clock", "now"));
    lock.lock();
    server_time_ = stamped.written_at;
    server_time_read_ = Now();
  }
  return server_time_ + static_cast<int64_t>(MillisSince(server_time_read_));
}

Status Records::Compact() {
  const int64_t limit = TRY(ServerTime()) - kMarkLifetime.count();
  const std::string all = nats_.Subject(Cat(kRecordStream, ".>"));
  for (;;) {
    const StreamMessage next = TRY(nats_.FetchNext(kRecordStream, all, compacted_ + 1));
    if (next.sequence == 0 || next.time > limit) return {};
    if (!EntryFromMessage("", next).body) {
      TRY(nats_.Call("$JS.API.STREAM.PURGE." + nats_.StreamName(kRecordStream),
                     codec::Encode(PurgeRequest{next.subject, next.sequence + 1})));
    }
    compacted_ = next.sequence;
  }
}

}  // namespace blastcell::cluster
