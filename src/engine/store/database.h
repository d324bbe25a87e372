#pragma once
#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>

#include <mutex>
#include <optional>

#include "base/files.h"
#include "engine/store/reserve.h"

namespace blastcell::store {

Failure FailureOf(const SQLite::Exception& error, const Path& file);

// The one connection to a store's file, for the records and their index. Thread-safe.
class Database {
 public:
  explicit Database(const Path& file) : file_(file), reserve_(Cat(file, "-reserve")) {}
  ~Database();

  Status Open();  // Creates or migrates it.

  // Runs `work(connection)`, and turns the library's exceptions into errors. On a full disk it runs
  // again with room from the reserve, so what it writes must be one transaction.
  template <typename Work>
  auto Run(Work work) -> decltype(work(std::declval<SQLite::Database&>())) {
    const std::lock_guard lock(mutex_);
    for (;;) {
      try {
        if (!connection_) Connect();
        return work(*connection_);
      } catch (const SQLite::Exception& error) {
        if (!MakeRoom(error)) return FailureOf(error, file_);
      }
    }
  }

  void RefillReserve();

 private:
  void Connect();
  bool MakeRoom(const SQLite::Exception& error);

  const Path file_;
  const Reserve reserve_;
  std::mutex mutex_;
  std::optional<SQLite::Database> connection_;
};

Status CheckVersion(SQLite::Database& connection);  // Refuses a newer release's, or a stranger's.

}  // namespace blastcell::store
