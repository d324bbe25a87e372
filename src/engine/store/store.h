#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/json_fwd.h"
#include "base/log.h"

namespace blastcell::store {

// One write of a transaction. An empty body deletes the record.
struct Change {
  std::string kind;
  std::string id;
  std::string body;  // JSON text.
};

// Which records of a kind to list. They come in the order of their first write.
struct Query {
  std::string field;  // A top-level text member that must equal `value`; empty for all records.
  std::string value;
  bool newest_first = false;
  int64_t limit = -1;
  int64_t offset = 0;
  // A damaged record is left out, and named in the log. For a caller who deletes what no record
  // mentions, this makes it an error (kConflict).
  bool strict = false;
};

class Index;

// Durable JSON records, by kind ("snapshot", "job") and id. A write that returns has reached the
// disk. engine/store/typed.h reads and writes them as structs. Thread-safe.
class Store {
 public:
  virtual ~Store() = default;
  // All or nothing. A shared store only promises that the last change is put before the others and
  // deleted after them, so that they may refer to it.
  virtual Status Commit(const std::vector<Change>& changes) = 0;
  // kNotFound if there is no such record, and kConflict if it is damaged.
  virtual Expected<Json> Get(std::string_view kind, std::string_view id) = 0;
  virtual Expected<std::vector<Json>> List(std::string_view kind, const Query& query) = 0;

  virtual Index* index() { return nullptr; }  // Of the jobs. A shared store has none.
  // Whether other processes write to it too, so that what was read may have changed since.
  [[nodiscard]] virtual bool shared() const { return false; }
  // Keeps other processes from taking the same name until the result is dropped.
  virtual Expected<std::shared_ptr<void>> Lock(const std::string& /*name*/, const Progress&) {
    return nullptr;
  }

  // False only if there is no such record: a damaged one may yet be put back.
  bool Has(std::string_view kind, std::string_view id);
  Status Delete(std::string_view kind, std::string_view id);  // A missing record is no error.
};

// The kind of the records that a migration leaves for work that SQL cannot do. Whoever has done
// that work deletes the record.
inline constexpr char kMigrationKind[] = "migration";

// Creates or migrates the database. One written by a newer release is refused, untouched.
Expected<std::unique_ptr<Store>> OpenSqlite(const Path& file);

// These change nothing, and work beside a server.
// Shows each record as it is stored, damaged or not, the oldest first.
Status ForEachRecordIn(const Path& sqlite_file, const std::function<Status(const Change&)>& visit);
// What SQLite finds wrong with the file's own structure.
Expected<std::vector<std::string>> StructuralDamageIn(const Path& sqlite_file);

Expected<Json> Decode(const Change& record);  // kConflict if it is damaged.

}  // namespace blastcell::store
