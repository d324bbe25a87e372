#include "engine/store/store.h"

#include <sqlite3.h>

#include "base/json.h"
#include "engine/store/index.h"
#include "engine/store/typed.h"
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
  Must(store->Commit({{"job", "2", R"({"id":"2","name":"a"})"},
                      {"job", "1", R"({"id":"1","name":"b","state":"x"})"},
                      {"job", "3", R"({"id":"3","name":"c"})"},
                      {"key", "1", R"({"name":"k"})"}}));
  Must(store->Commit({{"job", "2", R"({"id":"2","name":"A","state":"x"})"}}));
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

TEST(Store, LeavesAnotherProgramsDatabaseAlone) {
  const TempFolder folder = TestFolder();
  const Path file = folder.path() / "db";
  sqlite3* database = nullptr;
  sqlite3_open(file.c_str(), &database);
  sqlite3_exec(database, "CREATE TABLE cases (name)", nullptr, nullptr, nullptr);
  sqlite3_close(database);
  const std::string before = Must(ReadFile(file));
  EXPECT_THAT(ErrorOf(OpenSqlite(file)), HasSubstr("another program's database"));
  EXPECT_EQ(Must(ReadFile(file)), before);
}

TEST(Store, SetsADamagedRecordAsideByName) {
  const TempFolder folder = TestFolder();
  const auto store = Must(OpenSqlite(folder.path() / "db"));
  // With no id, or another's, a job's folder would be the wrong one.
  Must(store->Commit({{"job", "1", R"(["id":"1","state":"queued"})"},
                      {"job", "2", R"({"ie":"2","state":"queued"})"},
                      {"job", "3", R"({"id":"4","state":"queued"})"},
                      {"job", "4", R"({"id":"4","state":"queued","name":"whole"})"}}));
  EXPECT_EQ(Names(*store, {.limit = 1}), "whole");
  EXPECT_EQ(Names(*store, {.field = "state", .value = "queued"}), "whole");
  EXPECT_EQ(Names(*store, {.field = "name", .value = "whole"}), "whole");
  EXPECT_THAT(ErrorOf(store->List("job", {.strict = true})), HasSubstr("job 1 is damaged"));
  for (const char* id : {"1", "2", "3"}) {
    EXPECT_EQ(store->Get("job", id).error().fault, Fault::kConflict);
    Must(store->Delete("job", id));
  }
  EXPECT_EQ(Names(*store, {.strict = true}), "whole");
}

struct Note {
  static constexpr char kKind[] = "note";

  std::string text;
};
BOOST_DESCRIBE_STRUCT(Note, (), (text))

TEST(Store, ARecordThatDoesNotFitItsStructIsDamaged) {
  const TempFolder folder = TestFolder();
  const auto store = Must(OpenSqlite(folder.path() / "db"));
  Must(store->Commit({{"note", "1", R"({"text":7})"}, {"note", "2", R"({"text":"a","later":1})"}}));
  Must(Write(*store, "3", Note{"b"}));
  EXPECT_EQ(Read<Note>(*store, "1").error().fault, Fault::kConflict);
  EXPECT_EQ(Must(Read<Note>(*store, "2")).text, "a");
  EXPECT_EQ(Must(ReadAll<Note>(*store)).size(), 2);
  EXPECT_THAT(ErrorOf(ReadAll<Note>(*store, {.strict = true})), HasSubstr("note.text"));
}

TEST(Index, FindsExactlyTheMatchesWhenMostRunsAreCommon) {
  const TempFolder folder = TestFolder();
  const auto store = Must(OpenSqlite(folder.path() / "db"));
  const auto term_of = [](int n) {
    return Cat("host-", n, n % 100 == 7 ? ".invalid" : ".example");
  };
  constexpr int kJobs = 400;
  std::vector<Change> jobs;
  jobs.reserve(kJobs);
  for (int n = 0; n < kJobs; ++n) jobs.push_back({"job", Cat(n), Dump({{"id", Cat(n)}})});
  Must(store->Commit(jobs));
  const auto describe = [&](const Json& job) -> Expected<Entry> {
    return Entry{.terms = {term_of(std::stoi(Text(job, "id")))}};
  };
  ASSERT_FALSE(Must(store->index()->Update(describe)));

  for (const std::string text :
       {"host-0.example", "host-399.example", "7.example", "host-107.example", ".example",
        "7.invalid", "t-2", "ex", "absent.example"}) {
    std::vector<std::string> expected;
    for (int n = kJobs - 1; n >= 0; --n) {
      if (term_of(n).find(text) != std::string::npos) expected.push_back(Cat(n));
    }
    EXPECT_EQ(Must(store->index()->Find({.words = {{.texts = {text}}}, .limit = kJobs})), expected)
        << text;
  }
}

}  // namespace
}  // namespace blastcell::store
