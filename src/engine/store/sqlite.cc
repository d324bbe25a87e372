// The records of one host, in SQLite.
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "engine/store/database.h"
#include "engine/store/index.h"
#include "engine/store/store.h"

namespace blastcell::store {
namespace {

// Files are found and deleted by the ids in these, so a wrong one would reach another's.
bool HoldsItsId(std::string_view kind) {
  return kind == "job" || kind == "snapshot" || kind == "sandbox" || kind == "layer" ||
         kind == "file";
}

std::string SelectionOf(std::string_view kind, const Query& query) {
  const char* order = query.newest_first ? " DESC" : "";
  constexpr char kPage[] = " LIMIT ?2 OFFSET ?3";
  if (kind == "job" && (query.field == "state" || query.field == "run_key")) {
    return Cat("SELECT id, body FROM lookups CROSS JOIN records USING (position) ",
               "WHERE kind = ?1 AND field = ?4 AND value = ?5 ORDER BY lookups.position", order,
               kPage);
  }
  const char* filter = " AND iif(json_valid(body), json_extract(body, '$.' || ?4) = ?5, 1)";
  return Cat("SELECT id, body FROM records WHERE kind = ?1", query.field.empty() ? "" : filter,
             " ORDER BY position", order, kPage);
}

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const Path& file) : database_(file) {}

  Status Open() { return database_.Open(); }

  Status Commit(const std::vector<Change>& changes) override {
    TRY(database_.Run([&](SQLite::Database& connection) -> Status {
      SQLite::Transaction transaction(connection);
      SQLite::Statement erase(connection, "DELETE FROM records WHERE kind = ?1 AND id = ?2");
      SQLite::Statement put(connection,
                            "INSERT INTO records (kind, id, body) VALUES (?1, ?2, ?3) "
                            "ON CONFLICT (kind, id) DO UPDATE SET body = ?3");
      for (const Change& change : changes) {
        SQLite::Statement& statement = change.body.empty() ? erase : put;
        statement.reset();
        statement.bind(1, change.kind);
        statement.bind(2, change.id);
        if (!change.body.empty()) statement.bind(3, change.body);
        statement.exec();
      }
      transaction.commit();
      return {};
    }));
    database_.RefillReserve();
    return {};
  }

  Expected<Json> Get(std::string_view kind, std::string_view id) override {
    return database_.Run([&](SQLite::Database& connection) -> Expected<Json> {
      SQLite::Statement statement(connection, "SELECT body FROM records WHERE kind = ? AND id = ?");
      statement.bind(1, std::string(kind));
      statement.bind(2, std::string(id));
      if (!statement.executeStep()) {
        return Fail(Fault::kNotFound, "there is no ", kind, " ", Printable(id.substr(0, 100)));
      }
      return Decode({std::string(kind), std::string(id), statement.getColumn(0).getString()});
    });
  }

  Expected<std::vector<Json>> List(std::string_view kind, const Query& query) override {
    return database_.Run([&](SQLite::Database& connection) -> Expected<std::vector<Json>> {
      SQLite::Statement statement(connection, SelectionOf(kind, query));
      statement.bind(1, std::string(kind));
      statement.bind(2, -1);  // Counted here, so that a damaged record does not shorten the page.
      statement.bind(3, query.offset);
      if (!query.field.empty()) {
        statement.bind(4, query.field);
        statement.bind(5, query.value);
      }
      std::vector<Json> records;
      while (std::ssize(records) != query.limit && statement.executeStep()) {
        auto record = Decode({std::string(kind), statement.getColumn(0).getString(),
                              statement.getColumn(1).getString()});
        if (record) {
          records.push_back(std::move(*record));
        } else if (query.strict) {
          return Failure(record.error());
        } else if (logged_.insert(record.error().message).second) {
          Log(record.error().message);
        }
      }
      return records;
    });
  }

  Index* index() override { return &index_; }

 private:
  Database database_;
  Index index_{database_};
  std::set<std::string> logged_;  // Used only within Database::Run.
};

template <typename Work>
auto Reading(const Path& file, Work work) {
  return Database(file).Run([&](SQLite::Database& connection) -> decltype(work(connection)) {
    connection.exec("PRAGMA query_only = true");
    TRY(CheckVersion(connection));
    return work(connection);
  });
}

}  // namespace

Expected<Json> Decode(const Change& record) {
  Expected<Json> body = ParseJson(record.body);
  if (body && body->is_object() && (!HoldsItsId(record.kind) || Text(*body, "id") == record.id)) {
    return body;
  }
  return Fail(Fault::kConflict, "the record of ", Printable(record.kind), " ", Printable(record.id),
              " is damaged, and is set aside; run `blastcell check`");
}

bool Store::Has(std::string_view kind, std::string_view id) {
  const Expected<Json> record = Get(kind, id);
  return record || record.error().fault != Fault::kNotFound;
}

Status Store::Delete(std::string_view kind, std::string_view id) {
  return Commit({{std::string(kind), std::string(id), ""}});
}

Expected<std::unique_ptr<Store>> OpenSqlite(const Path& file) {
  auto store = std::make_unique<SqliteStore>(file);
  TRY(store->Open());
  return store;
}

Status ForEachRecordIn(const Path& sqlite_file, const std::function<Status(const Change&)>& visit) {
  return Reading(sqlite_file, [&](SQLite::Database& connection) -> Status {
    SQLite::Statement rows(connection, "SELECT kind, id, body FROM records ORDER BY position");
    while (rows.executeStep()) {
      const Change record{rows.getColumn(0).getString(), rows.getColumn(1).getString(),
                          rows.getColumn(2).getString()};
      TRY(visit(record));
    }
    return {};
  });
}

Expected<std::vector<std::string>> StructuralDamageIn(const Path& sqlite_file) {
  return Reading(sqlite_file,
                 [](SQLite::Database& connection) -> Expected<std::vector<std::string>> {
                   std::vector<std::string> found;
                   SQLite::Statement rows(connection, "PRAGMA integrity_check(10)");
                   while (rows.executeStep()) found.push_back(rows.getColumn(0).getString());
                   std::erase(found, "ok");
                   return found;
                 });
}

}  // namespace blastcell::store
