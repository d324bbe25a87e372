#include "engine/store/index.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/store/database.h"
#include "engine/store/store.h"

namespace blastcell::store {
namespace {

constexpr size_t kGram = 3;
constexpr int kBatchRecords = 500;
constexpr size_t kBatchBytes = 4 << 20;
constexpr int64_t kHour = 3'600'000;
constexpr char kEveryEntry[] = "all";

// A changed record, and what replaces its entry: nothing, if it is deleted or damaged.
struct Pending {
  int64_t turn = 0;
  int64_t position = 0;
  Change record;
  std::optional<int64_t> time;
  std::string tags;   // As tokens.
  std::string terms;  // A line each.
  std::set<std::string> fuzzy_hashes;
};

std::string TagToken(std::string_view tag) { return "t" + Sha256(tag).substr(0, 24); }

// Each different run of three bytes, in hexadecimal so that SQLite takes it for one word.
std::vector<std::string> GramTokens(std::string_view text) {
  std::vector<uint32_t> grams;
  for (size_t at = 0; at + kGram <= text.size(); ++at) {
    uint32_t gram = 0;
    std::memcpy(&gram, &text[at], kGram);
    grams.push_back(gram);
  }
  std::ranges::sort(grams);
  grams.erase(std::unique(grams.begin(), grams.end()), grams.end());
  std::vector<std::string> tokens;
  tokens.reserve(grams.size());
  for (const uint32_t gram : grams) tokens.push_back(Hex(BytesOf(gram).substr(0, kGram)));
  return tokens;
}

std::string TokensOf(const std::string& tags, const std::string& terms) {
  return Cat(kEveryEntry, " ", tags, " ", Join(GramTokens(terms), " "));
}

// Tells the tokens that most entries have, judging by the oldest entries and by the newest.
class CommonTokens {
 public:
  explicit CommonTokens(SQLite::Database& connection)
      : oldest_(connection, Cat(kSelection, "ASC LIMIT 1 OFFSET ?")),
        newest_(connection, Cat(kSelection, "DESC LIMIT 1 OFFSET ?")),
        end_of_oldest_(Nth(oldest_, kEveryEntry, kSampled)),
        start_of_newest_(Nth(newest_, kEveryEntry, kSampled)) {}

  bool Has(const std::string& token) {
    if (!end_of_oldest_) return false;  // Among so few entries, no list is long.
    return Nth(oldest_, token, kSampled / 2).value_or(INT64_MAX) <= end_of_oldest_ &&
           Nth(newest_, token, kSampled / 2) >= start_of_newest_;
  }

 private:
  static constexpr char kSelection[] =
      "SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rowid ";
  static constexpr int kSampled = 128;

  // The position of the nth entry that has the token.
  static std::optional<int64_t> Nth(SQLite::Statement& entries, const std::string& token, int n) {
    SQLite::bind(entries, token, n);
    std::optional<int64_t> position;
    if (entries.executeStep()) position = entries.getColumn(0).getInt64();
    entries.reset();
    return position;
  }

  SQLite::Statement oldest_;
  SQLite::Statement newest_;
  const std::optional<int64_t> end_of_oldest_;
  const std::optional<int64_t> start_of_newest_;
};

// What FTS5 must find for `text` to be possible. The terms themselves then decide, so leaving out
// some of its runs loses no match.
std::string CandidatesFor(SQLite::Database& connection, std::string_view text) {
  if (text.size() < kGram) return kEveryEntry;
  // Every run of a hash is about as rare as the next, so more than a few would only cost time.
  const bool is_hash = text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  const std::vector<std::string> all = GramTokens(text.substr(0, is_hash ? 7 : 256));
  // A run such as "com" rules out few entries, yet FTS5 would read the whole of its long list.
  CommonTokens common(connection);
  std::vector<std::string> rare = all;
  std::erase_if(rare, [&](const std::string& token) { return common.Has(token); });
  return Cat("(", Join(rare.empty() ? all : rare, " "), ")");
}

std::string MatchFor(SQLite::Database& connection, const Search& search) {
  std::vector<std::string> all;
  all.reserve(search.tags.size() + search.words.size());
  for (const std::string& tag : search.tags) all.push_back(TagToken(tag));
  for (const Word& word : search.words) {
    std::vector<std::string> any;
    std::ranges::transform(word.tags, std::back_inserter(any), TagToken);
    for (const std::string& text : word.texts) any.push_back(CandidatesFor(connection, text));
    all.push_back(Cat("(", Join(any, " OR "), ")"));
  }
  return all.empty() ? kEveryEntry : Join(all, " AND ");
}

bool HasWord(const std::string& tag_tokens, const std::string& terms, const Word& word) {
  const auto mentioned = [&](const std::string& text) { return terms.find(text) != terms.npos; };
  const auto tagged = [&](const std::string& tag) {
    return tag_tokens.find(TagToken(tag)) != tag_tokens.npos;
  };
  return std::ranges::any_of(word.texts, mentioned) || std::ranges::any_of(word.tags, tagged);
}

std::vector<Pending> NextChanges(SQLite::Database& connection) {
  SQLite::Statement rows(connection,
                         "SELECT turn, position, id, body FROM unindexed "
                         "LEFT JOIN records USING (position) ORDER BY turn LIMIT ?");
  rows.bind(1, kBatchRecords);
  std::vector<Pending> batch;
  while (rows.executeStep()) {
    batch.push_back({rows.getColumn(0).getInt64(),
                     rows.getColumn(1).getInt64(),
                     {"job", rows.getColumn(2).getString(), rows.getColumn(3).getString()}});
  }
  return batch;
}

void Apply(SQLite::Database& connection, const std::vector<Pending>& batch) {
  SQLite::Transaction transaction(connection);
  SQLite::Statement take(connection,
                         "DELETE FROM entries WHERE position = ? RETURNING tags, terms");
  SQLite::Statement unpost(
      connection, "INSERT INTO postings (postings, rowid, tokens) VALUES ('delete', ?, ?)");
  SQLite::Statement enter(connection, "INSERT INTO entries VALUES (?, ?, ?, ?, ?)");
  SQLite::Statement post(connection, "INSERT INTO postings (rowid, tokens) VALUES (?, ?)");
  SQLite::Statement date(connection,
                         "INSERT INTO hours VALUES (?1, ?2, ?2) ON CONFLICT DO UPDATE "
                         "SET first = min(first, ?2), last = max(last, ?2)");
  SQLite::Statement drop_hashes(connection, "DELETE FROM fuzzy_hashes WHERE position = ?");
  SQLite::Statement add_hash(connection, "INSERT INTO fuzzy_hashes VALUES (?, ?)");
  SQLite::Statement finish(connection, "DELETE FROM unindexed WHERE turn = ?");
  const auto run = [](SQLite::Statement& statement, const auto&... values) {
    SQLite::bind(statement, values...);
    statement.exec();
    statement.reset();
  };
  // FTS5 writes a segment whenever another statement opens a savepoint, so it is fed last.
  std::vector<std::string> old_tokens;
  for (const Pending& one : batch) {
    take.bind(1, one.position);
    old_tokens.push_back(
        take.executeStep() ? TokensOf(take.getColumn(0).getString(), take.getColumn(1).getString())
                           : "");
    take.reset();
    run(finish, one.turn);  // A later change has a turn of its own.
    run(drop_hashes, one.position);
    if (!one.time) continue;
    for (const std::string& hash : one.fuzzy_hashes) run(add_hash, one.position, hash);
    run(enter, one.position, one.record.id, *one.time, one.tags, one.terms);
    run(date, *one.time / kHour, one.position);
  }
  for (size_t n = 0; n < batch.size(); ++n) {
    const Pending& one = batch[n];
    if (!old_tokens[n].empty()) run(unpost, one.position, old_tokens[n]);
    if (one.time) run(post, one.position, TokensOf(one.tags, one.terms));
  }
  transaction.commit();
}

// The least and the greatest position that a time in the range can have.
std::pair<int64_t, int64_t> PositionsFor(SQLite::Database& connection, const Search& search) {
  if (search.since == Search().since && search.until == Search().until) return {0, INT64_MAX};
  SQLite::Statement bounds(connection,
                           "SELECT min(first), max(last) FROM hours WHERE hour BETWEEN ? AND ?");
  SQLite::bind(bounds, search.since / kHour, search.until / kHour);
  bounds.executeStep();
  return {bounds.getColumn(0).getInt64(), bounds.getColumn(1).getInt64()};
}

}  // namespace

Expected<bool> Index::Update(const Describer& describe) {
  const std::lock_guard updating(updating_);
  std::vector<Pending> batch =
      TRY(database_.Run([](SQLite::Database& connection) -> Expected<std::vector<Pending>> {
        return NextChanges(connection);
      }));
  if (batch.empty()) return false;
  // Outside the database's lock, as describing a job reads its report.
  size_t described = 0;
  for (size_t bytes = 0; described < batch.size() && bytes < kBatchBytes; ++described) {
    Pending& one = batch[described];
    const Expected<Json> record = Decode(one.record);
    if (!record) continue;
    const Entry entry = TRY(describe(*record));
    one.time = entry.time;
    for (const std::string& tag : entry.tags) one.tags += TagToken(tag) + " ";
    one.terms = Join(entry.terms, "\n");
    one.fuzzy_hashes = entry.fuzzy_hashes;
    bytes += one.terms.size();
  }
  const bool more = described < batch.size() || described == kBatchRecords;
  batch.resize(described);
  std::ranges::sort(batch, {}, &Pending::position);  // The order in which FTS5 is fastest.
  return database_.Run([&](SQLite::Database& connection) -> Expected<bool> {
    Apply(connection, batch);
    return more;
  });
}

Expected<std::vector<std::string>> Index::Find(const Search& search) {
  return database_.Run([&](SQLite::Database& connection) -> Expected<std::vector<std::string>> {
    const std::string match = MatchFor(connection, search);
    const auto [first, last] = PositionsFor(connection, search);
    SQLite::Statement rows(connection,
                           "SELECT id, tags, terms FROM postings "
                           "CROSS JOIN entries ON position = postings.rowid "
                           "WHERE postings MATCH ? AND postings.rowid >= ? AND postings.rowid <= ? "
                           "AND time >= ? AND time < ? ORDER BY postings.rowid DESC");
    SQLite::bind(rows, match, first, last, search.since, search.until);
    std::vector<std::string> ids;
    for (int64_t to_skip = search.offset; std::ssize(ids) < search.limit && rows.executeStep();) {
      const std::string tags = rows.getColumn(1).getString();
      const std::string terms = rows.getColumn(2).getString();
      const bool fits = std::ranges::all_of(
          search.words, [&](const Word& word) { return HasWord(tags, terms, word); });
      if (fits && to_skip-- <= 0) ids.push_back(rows.getColumn(0).getString());
    }
    return ids;
  });
}

Expected<std::vector<Neighbour>> Index::Nearest(const Distance& distance, size_t limit) {
  return database_.Run([&](SQLite::Database& connection) -> Expected<std::vector<Neighbour>> {
    std::set<std::pair<int, int64_t>> near;  // With the position negated, so the newest is first.
    SQLite::Statement hashes(connection, "SELECT position, hash FROM fuzzy_hashes");
    while (hashes.executeStep()) {
      if (const std::optional<int> found = distance(hashes.getColumn(1).getString())) {
        near.emplace(*found, -hashes.getColumn(0).getInt64());
      }
    }
    std::vector<Neighbour> nearest;
    SQLite::Statement entry(connection, "SELECT id FROM entries WHERE position = ?");
    for (auto at = near.begin(); at != near.end() && nearest.size() < limit; ++at) {
      entry.reset();
      entry.bind(1, -at->second);
      entry.executeStep();
      const std::string id = entry.getColumn(0).getString();
      if (std::ranges::count(nearest, id, &Neighbour::id) == 0) nearest.push_back({id, at->first});
    }
    return nearest;
  });
}

}  // namespace blastcell::store
