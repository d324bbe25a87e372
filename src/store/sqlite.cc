#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>

#include <mutex>

#include "base/json.h"
#include "base/text.h"
#include "store/store.h"

namespace blastcell::store {
namespace {

// Entry n takes a database from version n to n + 1. Released entries never change.
constexpr const char* kMigrations[] = {
    "CREATE TABLE records ("
    "  position INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  kind TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (kind, id));"
    "CREATE INDEX records_in_order ON records (kind, position);",
};
constexpr int kVersion = std::size(kMigrations);

// Turns the library's exceptions into errors.
template <typename Work>
auto Guarded(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    const bool full = error.getErrorCode() == SQLITE_FULL;
    return Fail(full ? Fault::kNoSpace : Fault::kLab, "the store failed: ", error.what());
  }
}

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const Path& file)
      : database_(file.native(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, 10'000) {}

  Status Migrate() {
    const int found = database_.execAndGet("PRAGMA user_version").getInt();
    if (found > kVersion || found < 0) {
      return Fail(Fault::kConflict, database_.getFilename(), " has format ", found,
                  ", and this release reads up to ", kVersion, "; use a newer blastcell");
    }
    database_.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    for (int version = found; version < kVersion; ++version) {
      SQLite::Transaction transaction(database_);
      database_.exec(kMigrations[version]);
      database_.exec(Cat("PRAGMA user_version = ", version + 1));
      transaction.commit();
    }
    // Each job of a batch looks for its twin. Any release keeps an index up, so it is no migration.
    database_.exec(
        "CREATE INDEX IF NOT EXISTS records_by_fingerprint ON records "
        "(kind, json_extract(body, '$.fingerprint'), position)");
    return {};
  }

  Status Commit(const std::vector<Change>& changes) override {
    const std::lock_guard lock(mutex_);
    return Guarded([&]() -> Status {
      SQLite::Transaction transaction(database_);
      for (const Change& change : changes) {
        SQLite::Statement statement(
            database_, change.body.empty()
                           ? "DELETE FROM records WHERE kind = ?1 AND id = ?2"
                           : "INSERT INTO records (kind, id, body) VALUES (?1, ?2, ?3) "
                             "ON CONFLICT (kind, id) DO UPDATE SET body = ?3");
        statement.bind(1, change.kind);
        statement.bind(2, change.id);
        if (!change.body.empty()) statement.bind(3, change.body);
        statement.exec();
      }
      transaction.commit();
      return {};
    });
  }

  Expected<Json> Get(std::string_view kind, std::string_view id) override {
    const std::lock_guard lock(mutex_);
    return Guarded([&]() -> Expected<Json> {
      SQLite::Statement statement(database_, "SELECT body FROM records WHERE kind = ? AND id = ?");
      statement.bind(1, std::string(kind));
      statement.bind(2, std::string(id));
      if (!statement.executeStep()) {
        return Fail(Fault::kNotFound, "there is no ", kind, " ", Printable(id.substr(0, 100)));
      }
      return ParseJson(statement.getColumn(0).getString());
    });
  }

  Expected<std::vector<Json>> List(std::string_view kind, const Query& query) override {
    const std::lock_guard lock(mutex_);
    return Guarded([&]() -> Expected<std::vector<Json>> {
      const bool indexed = query.field == "fingerprint";  // An index needs the very same text.
      const std::string filter =
          Cat(" AND json_extract(body, ", indexed ? "'$.fingerprint'" : "?4", ") = ?5");
      SQLite::Statement statement(
          database_,
          Cat("SELECT body FROM records WHERE kind = ?1", query.field.empty() ? "" : filter,
              " ORDER BY position", query.newest_first ? " DESC" : "", " LIMIT ?2 OFFSET ?3"));
      statement.bind(1, std::string(kind));
      statement.bind(2, query.limit);
      statement.bind(3, query.offset);
      if (!query.field.empty()) {
        statement.bind(4, "$." + query.field);
        statement.bind(5, query.value);
      }
      std::vector<Json> records;
      while (statement.executeStep()) {
        records.push_back(TRY(ParseJson(statement.getColumn(0).getString())));
      }
      return records;
    });
  }

 private:
  std::mutex mutex_;
  SQLite::Database database_;
};

}  // namespace

Status Store::Put(std::string_view kind, std::string_view id, const Json& body) {
  return Commit({{std::string(kind), std::string(id), Dump(body)}});
}

Status Store::Delete(std::string_view kind, std::string_view id) {
  return Commit({{std::string(kind), std::string(id), ""}});
}

Expected<std::unique_ptr<Store>> OpenSqlite(const Path& file) {
  return Guarded([&]() -> Expected<std::unique_ptr<Store>> {
    auto store = std::make_unique<SqliteStore>(file);
    TRY(store->Migrate());
    return store;
  });
}

Expected<std::vector<Change>> AllRecordsIn(const Path& sqlite_file) {
  TRY(OpenSqlite(sqlite_file));
  return Guarded([&]() -> Expected<std::vector<Change>> {
    const SQLite::Database database(sqlite_file.native());
    SQLite::Statement rows(database, "SELECT kind, id, body FROM records ORDER BY position");
    std::vector<Change> all;
    while (rows.executeStep()) {
      all.push_back({rows.getColumn(0).getString(), rows.getColumn(1).getString(),
                     rows.getColumn(2).getString()});
    }
    return all;
  });
}

}  // namespace blastcell::store
