#include "engine/store/database.h"

#include <sqlite3.h>

namespace blastcell::store {
namespace {

// Entry n takes a database from version n to n + 1. Released entries never change.
constexpr const char* kMigrations[] = {
    "CREATE TABLE records ("
    "  position INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  kind TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (kind, id));"
    "CREATE INDEX records_in_order ON records (kind, position);",

    // Look-ups get a table. An index on the body itself would keep a damaged record from being
    // deleted. The other tables are those of index.cc.
    R"(DROP INDEX IF EXISTS records_by_fingerprint;
    CREATE TABLE lookups (position INTEGER, field TEXT, value TEXT,
                          PRIMARY KEY (position, field)) WITHOUT ROWID;
    CREATE INDEX lookups_by_value ON lookups (field, value, position);
    CREATE VIEW wanted_lookups AS
      SELECT position, member.key, member.value
      FROM records, json_each(iif(json_valid(body), body, '{}')) AS member
      WHERE kind = 'job' AND member.key IN ('state', 'run_key');

    CREATE TABLE unindexed (turn INTEGER PRIMARY KEY AUTOINCREMENT, position INTEGER UNIQUE);
    CREATE TABLE entries (position INTEGER PRIMARY KEY, id TEXT, time INTEGER, tags TEXT, terms TEXT);
    CREATE TABLE hours (hour INTEGER PRIMARY KEY, first INTEGER, last INTEGER);
    CREATE VIRTUAL TABLE postings
      USING fts5(tokens, content = '', detail = none, columnsize = 0, tokenize = ascii);

    CREATE TRIGGER job_added AFTER INSERT ON records WHEN new.kind = 'job' BEGIN
      INSERT OR IGNORE INTO lookups SELECT * FROM wanted_lookups WHERE position = new.position;
      DELETE FROM unindexed WHERE position = new.position;
      INSERT INTO unindexed (position) VALUES (new.position);
    END;
    CREATE TRIGGER job_changed AFTER UPDATE ON records WHEN new.kind = 'job' BEGIN
      DELETE FROM lookups WHERE position = new.position;
      INSERT OR IGNORE INTO lookups SELECT * FROM wanted_lookups WHERE position = new.position;
      DELETE FROM unindexed WHERE position = new.position;
      INSERT INTO unindexed (position) VALUES (new.position);
    END;
    CREATE TRIGGER job_deleted AFTER DELETE ON records WHEN old.kind = 'job' BEGIN
      DELETE FROM lookups WHERE position = old.position;
      DELETE FROM unindexed WHERE position = old.position;
      INSERT INTO unindexed (position) VALUES (old.position);
    END;

    INSERT OR IGNORE INTO lookups SELECT * FROM wanted_lookups;
    INSERT INTO unindexed (position) SELECT position FROM records WHERE kind = 'job';
    INSERT INTO records (kind, id, body)
      SELECT 'migration', column1, '{}' FROM (VALUES ('files'), ('owners'))
      WHERE EXISTS (SELECT 1 FROM records);)",

    R"(CREATE TABLE fuzzy_hashes (position INTEGER, hash TEXT,
                                 PRIMARY KEY (position, hash)) WITHOUT ROWID;
    INSERT OR IGNORE INTO unindexed (position) SELECT position FROM records WHERE kind = 'job';)",
};
constexpr int kVersion = std::size(kMigrations);

int VersionOf(SQLite::Database& connection) {
  return connection.execAndGet("PRAGMA user_version").getInt();
}

// A full disk shows as any of these, by which of SQLite's three files was to grow.
bool MayBeFullDisk(const SQLite::Exception& error) {
  const int code = error.getErrorCode() & 0xff;
  return code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
}

}  // namespace

Failure FailureOf(const SQLite::Exception& error, const Path& file) {
  const int code = error.getErrorCode() & 0xff;
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
    return Fail(Fault::kLab, file, " is damaged (", error.what(),
                "); run `blastcell check`, and put it back from a backup");
  }
  std::error_code unknown;
  if (MayBeFullDisk(error) &&
      std::filesystem::space(file.parent_path(), unknown).available < (1 << 20)) {
    return Fail(Fault::kNoSpace, "the disk of ", file, " is full; free a few megabytes on it");
  }
  return Fail(code == SQLITE_FULL ? Fault::kNoSpace : Fault::kLab,
              "the store failed: ", error.what());
}

Status CheckVersion(SQLite::Database& connection) {
  const int found = VersionOf(connection);
  if (found > kVersion || found < 0) {
    return Fail(Fault::kConflict, connection.getFilename(), " has format ", found,
                ", and this release reads up to ", kVersion, "; use a newer blastcell");
  }
  const bool has_tables = connection.execAndGet("SELECT count(*) FROM sqlite_master").getInt() > 0;
  if (has_tables && (found == 0 || !connection.tableExists("records"))) {
    return Fail(Fault::kConflict, connection.getFilename(), " is another program's database");
  }
  return {};
}

Database::~Database() {
  // Closing frees SQLite's log, which may have been given room from the reserve.
  if (!connection_) return;
  connection_.reset();
  if (Exists(Cat(file_, "-reserve"))) reserve_.Refill();
}

void Database::Connect() {
  connection_.emplace(file_.native(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, 10'000);
}

bool Database::MakeRoom(const SQLite::Exception& error) {
  return MayBeFullDisk(error) && reserve_.Release();
}

void Database::RefillReserve() {
  const std::lock_guard lock(mutex_);
  reserve_.Refill();
}

Status Database::Open() {
  TRY(Run([](SQLite::Database& connection) -> Status {
    TRY(CheckVersion(connection));
    connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    while (VersionOf(connection) < kVersion) {
      SQLite::Transaction transaction(connection, SQLite::TransactionBehavior::IMMEDIATE);
      const int version = VersionOf(connection);  // Another process may have come first.
      if (version == kVersion) break;
      connection.exec(kMigrations[version]);
      connection.exec(Cat("PRAGMA user_version = ", version + 1));
      transaction.commit();
    }
    return {};
  }));
  RefillReserve();
  return {};
}

}  // namespace blastcell::store
