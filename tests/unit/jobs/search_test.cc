#include "jobs/search.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/store/store.h"
#include "tests/unit/jobs/echo_job.h"
#include "tests/unit/support.h"

namespace blastcell::jobs {
namespace {

class Search : public testing::Test {
 protected:
  void Add(const std::string& id, std::string_view members, std::vector<std::string> heard = {}) {
    Json record{{"id", id}, {"kind", "echo"}, {"state", "done"}};
    record.update(Must(ParseJson(members)));
    EchoReport report;
    report.heard = std::move(heard);
    reports[id] = codec::Encode(report);
    Must(store->Commit({{"job", id, Dump(record)}}));
  }
  std::string Find(const Filter& filter) { return Join(Must(finder.Find(filter)), " "); }

  TempFolder folder = TestFolder();
  std::unique_ptr<store::Store> store = Must(store::OpenSqlite(folder.path() / "db"));
  std::map<std::string, std::string> reports;
  Kinds kinds = {Erase(EchoJob())};
  Finder finder{*store->index(), kinds,
                [this](const std::string& id) { return MemoryFile(reports[id]); }};
};

TEST_F(Search, FindsTheTermsOfTheRecordAndThoseThatTheKindNames) {
  Add("other", "{}", {"plain.example"});
  Add("job", R"({"label": "inbox/Rechnung März.sh", "metadata": {"ticket": "SOC-4711"},
                 "terms": ["home.example"], "log": ["requested"]})",
      {"0f343b0931126a20f133d67c2b018a3b", "/tmp/.kworker", "feedface0123", "download-and-run",
       "T1105", "http://c2.example/gate", "CVE-2031-0001", "empty_password"});
  for (const char* text :
       {"rechnung märz", "SOC-47", "0F343B0931126A20F133D67C2B018A3B", "6a20f133d67c", ".kworker",
        "feedface", "download-and-run", "t1105", "hxxp://c2[.]example/gate", "home.example",
        "CVE-2031-0001", "empty_password", "c2", "ä", "ticket=soc-4711"}) {
    EXPECT_EQ(Find({.text = text}), "job") << text;
  }
  EXPECT_EQ(Find({.text = ".example"}), "job other");
  for (const char* text : {"ticket=SOC-5", "requested", "c2.example/gatf", "\" OR all"}) {
    EXPECT_EQ(Find({.text = text}), "") << text;
  }
}

TEST_F(Search, FindsTheLastOfManyIndicators) {
  std::vector<std::string> hashes(20'000);
  for (size_t n = 0; n < hashes.size(); ++n) hashes[n] = Sha256(Cat(n));
  Add("many", "{}", hashes);
  EXPECT_EQ(Find({.text = Sha256("19999")}), "many");
  EXPECT_EQ(Find({.text = Sha256("20000")}), "");
}

TEST_F(Search, MatchesAStatusOrAnOutcomeOnlyAsAWhole) {
  Add("a", R"({"status": "complete", "outcomes": {"not_reproduced": 1}})");
  Add("b", R"({"status": "incomplete", "outcomes": {"reproduced": 1}})");
  EXPECT_EQ(Find({.text = "complete"}), "a");
  EXPECT_EQ(Find({.text = "Reproduced"}), "b");
}

TEST_F(Search, CombinesFiltersAndPages) {
  Add("1", R"({"verdict": "malicious", "created_at": "2031-04-05T10:00:00Z", "label": "same"})");
  Add("2", R"({"kind": "triage", "created_at": "2031-04-05T10:30:00Z", "metadata": {"k": "a=b"}})");
  Add("3", R"({"state": "queued", "created_at": "2031-04-06T00:00:00Z", "label": "same"})");
  Add("4", R"({"created_at": "2030-01-01T00:00:00Z"})");  // The clock was set back.
  EXPECT_EQ(Find({.kind = "echo"}), "4 3 1");
  EXPECT_EQ(Find({.kind = "echo", .limit = 1, .offset = 1}), "3");
  EXPECT_EQ(Find({.state = "done", .text = "same"}), "1");
  EXPECT_EQ(Find({.verdict = "malicious"}), "1");
  EXPECT_EQ(Find({.meta = {"k", "k=a=b"}}), "2");
  EXPECT_EQ(Find({.meta = {"k=a"}}), "");
  EXPECT_EQ(Find({.since = ParseTime("2031-04-05T10:30Z")}), "3 2");
  EXPECT_EQ(Find({.until = ParseTime("2031-04-05T10:30Z")}), "4 1");
  EXPECT_EQ(Find({.since = ParseTime("2040-01-01")}), "");
}

TEST_F(Search, FollowsChangesAndDeletions) {
  Add("a", R"({"state": "queued", "label": "before"})");
  EXPECT_EQ(Find({.state = "queued", .text = "before"}), "a");
  Add("a", R"({"label": "after", "generations": ["snap_1"]})");
  EXPECT_EQ(Find({.state = "queued"}) + Find({.text = "before"}), "");
  EXPECT_EQ(Must(finder.InUse({"snap_1", "snap_2"})), std::vector<std::string>{"snap_1"});
  Must(store->Delete("job", "a"));
  EXPECT_EQ(Find({.text = "after"}), "");
  EXPECT_TRUE(Must(finder.InUse({"snap_1"})).empty());
}

TEST_F(Search, FindsAJobWithADamagedReportByItsRecord) {
  Add("a", R"({"label": "dropper"})");
  reports["a"] = "{ cut";
  Add("b", R"({"label": "dropper"})");
  reports["b"] = R"({"heard": 5})";
  Add("c", R"({"label": "dropper", "kind": "of-a-later-release"})");
  EXPECT_EQ(Find({.text = "dropper"}), "c b a");
}

TEST_F(Search, GoesOnPastARecordThatDoesNotFit) {
  Add("a", R"({"label": "dropper", "state": 5})");
  Add("b", R"({"label": "dropper"})");
  EXPECT_EQ(Find({.text = "dropper"}), "b");
}

}  // namespace
}  // namespace blastcell::jobs
