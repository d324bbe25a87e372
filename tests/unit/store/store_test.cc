#include "store/store.h"

#include <sqlite3.h>

#include "base/json.h"
#include "tests/unit/support.h"

namespace blastcell::store {
namespace {

std::string Names(Store& store, const Query& query) {
  std::string names;
  for (const Json& record : Must(store.List("job", query))) names += Text(record, "name");
  return names;
}

TEST(Store, KeepsRecordsInOrderAcrossRestarts) {
  const TempFolder folder = TestFolder();
  auto store = Must(OpenSqlite(folder.path() / "db"));
  Must(store->Commit({{"job", "2", R"({"name":"a"})"},
                      {"job", "1", R"({"name":"b","state":"x"})"},
                      {"job", "3", R"({"name":"c"})"},
                      {"key", "1", R"({"name":"k"})"}}));
  Must(store->Put("job", "2", {{"name", "A"}, {"state", "x"}}));
  Must(store->Delete("job", "3"));
  store.reset();

  store = Must(OpenSqlite(folder.path() / "db"));
  EXPECT_EQ(Names(*store, {}), "Ab");
  EXPECT_EQ(Names(*store, {.field = "state", .value = "x", .newest_first = true}), "bA");
  EXPECT_EQ(Names(*store, {.limit = 1, .offset = 1}), "b");
  EXPECT_EQ(store->Get("job", "3").error().fault, Fault::kNotFound);
}

TEST(Store, RefusesANewerFormatAndLeavesItAlone) {
  const TempFolder folder = TestFolder();
  const Path file = folder.path() / "db";
  sqlite3* database = nullptr;
  sqlite3_open(file.c_str(), &database);
  sqlite3_exec(database, "PRAGMA user_version = 999", nullptr, nullptr, nullptr);
  sqlite3_close(database);
  const std::string before = Must(ReadFile(file));
  EXPECT_THAT(ErrorOf(OpenSqlite(file)), HasSubstr("use a newer blastcell"));
  EXPECT_EQ(Must(ReadFile(file)), before);
}

}  // namespace
}  // namespace blastcell::store
