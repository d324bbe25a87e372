#include "server/cluster/records.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "server/http/url.h"

namespace blastcell::cluster {
namespace {

constexpr char kStream[] = "records";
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

Records::Entry EntryOf(std::string id, const Nats::Stored& stored) {
  const Json envelope = ParseJson(stored.data).value_or(Json());
  return {std::move(id),   Member(envelope, "body"),
          stored.sequence, static_cast<uint64_t>(Integer(envelope, "position", stored.sequence)),
          stored.time,     Text(envelope, "write")};
}

}  // namespace

Status Records::Prepare() { return nats_.EnsureStream(kStream, {{"max_msgs_per_subject", 1}}); }

std::string Records::SubjectOf(std::string_view kind, std::string_view id) const {
  return nats_.Subject(Cat(kStream, ".", Token(kind), ".", Token(id)));
}

Expected<Records::Entry> Records::Get(std::string_view kind, std::string_view id) {
  if (id.size() > kMaxIdBytes) return Entry{std::string(id)};
  const Nats::Stored stored = TRY(nats_.Fetch(kStream, {{"last_by_subj", SubjectOf(kind, id)}}));
  return EntryOf(std::string(id), stored);
}

Expected<Records::Entry> Records::Swap(std::string_view kind, const Entry& old, const Json& body) {
  if (old.id.size() > kMaxIdBytes) return Fail(Fault::kBadInput, "a record's id is too long");
  const std::string write_id = NewId("w");
  Json envelope{{"write", write_id}, {"body", body}};
  if (!old.body.is_null()) envelope["position"] = old.position;
  Nats::Headers headers{{"Nats-Expected-Last-Subject-Sequence", Cat(old.revision)}};
  // A replicated stream of NATS 2.9 checks a revision only before it proposes the write, so two
  // writers can both pass. It finds equal ids when it applies them.
  if (old.revision != 0) headers["Nats-Msg-Id"] = Cat("after-", old.revision);
  const auto reply = nats_.Call(SubjectOf(kind, old.id), Dump(envelope), headers);
  if (reply && !Flag(*reply, "duplicate")) {
    const uint64_t revision = last_written_ = Integer(*reply, "seq");
    return Entry{old.id, body, revision, old.body.is_null() ? revision : old.position, 0, write_id};
  }
  if (!reply && reply.error().fault != Fault::kConflict) return Failure(reply.error());
  Entry winner = TRY(Get(kind, old.id));
  if (winner.write_id == write_id) return winner;  // An earlier try, whose answer was lost.
  return Fail(Fault::kConflict, kind, " ", old.id, " was changed meanwhile");
}

Expected<Json> Records::Update(std::string_view kind, std::string_view id,
                               const std::function<Status(Json&)>& change) {
  for (int tries = 0; tries < 100; ++tries) {
    const Entry old = TRY(Get(kind, id));
    Json body = old.body;
    TRY(change(body));
    if (body == old.body) return body;
    const auto swapped = Swap(kind, old, body);
    if (swapped) return body;
    if (swapped.error().fault != Fault::kConflict) return Failure(swapped.error());
  }
  return Fail(Fault::kLab, "NATS keeps refusing the write of ", kind, " ", id);
}

Status Records::Put(std::string_view kind, std::string_view id, const Json& body) {
  TRY(Update(kind, id, [&](Json& stored) {
    stored = body;
    return Status();
  }));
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
  const std::string prefix = nats_.Subject(Cat(kStream, ".", Token(kind), "."));
  for (;; deadline = After(30s)) {
    const Nats::Stored next = TRY(nats_.Fetch(
        kStream, {{"seq", copy.revision + 1}, {"next_by_subj", prefix + "*"}}, deadline));
    if (next.sequence == 0) break;
    copy.revision = next.sequence;
    Entry entry = EntryOf(http::Unescape(next.subject.substr(prefix.size())), next);
    if (const auto old = copy.positions.extract(entry.id)) copy.entries.erase(old.mapped());
    if (entry.body.is_null()) continue;
    const uint64_t position = copy.positions[entry.id] = entry.position;
    copy.entries[position] = std::move(entry);
  }
  // Spares the server a search through the same records of other kinds each time.
  copy.revision = std::max(copy.revision, surely_stored);
  copy.refreshed_at = WallMillis();
  return {};
}

Status Records::Scan(const std::string& kind, const std::function<bool(const Entry&)>& visit,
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

Expected<std::vector<Records::Entry>> Records::List(const std::string& kind) {
  std::vector<Entry> all;
  TRY(Scan(kind, [&](const Entry& entry) {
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
    const Entry stamped = TRY(Get("clock", "now"));
    lock.lock();
    server_time_ = stamped.written_at;
    server_time_read_ = Now();
  }
  return server_time_ + static_cast<int64_t>(MillisSince(server_time_read_));
}

Status Records::Compact() {
  const int64_t limit = TRY(ServerTime()) - kMarkLifetime.count();
  for (;;) {
    const Nats::Stored next = TRY(nats_.Fetch(
        kStream, {{"seq", compacted_ + 1}, {"next_by_subj", nats_.Subject(Cat(kStream, ".>"))}}));
    if (next.sequence == 0 || next.time > limit) return {};
    if (EntryOf("", next).body.is_null()) {
      TRY(nats_.Call("$JS.API.STREAM.PURGE." + nats_.StreamName(kStream),
                     Dump({{"filter", next.subject}, {"seq", next.sequence + 1}})));
    }
    compacted_ = next.sequence;
  }
}

}  // namespace blastcell::cluster
