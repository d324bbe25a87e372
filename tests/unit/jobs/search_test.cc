#include "jobs/search.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/store/store.h"
#include "tests/unit/support.h"

namespace blastcell::jobs {
namespace {

class Search : public testing::Test {
 protected:
  void Add(const std::string& id, std::string_view members, const std::string& report = "{}") {
    Json record{{"id", id}, {"kind", "detonation"}, {"state", "done"}};
    record.update(Must(ParseJson(members)));
    reports[id] = report;
    Must(store->Put("job", id, record));
  }
  std::string Find(const Filter& filter) { return Join(Must(finder.Find(filter)), " "); }

  TempFolder folder = TestFolder();
  std::unique_ptr<store::Store> store = Must(store::OpenSqlite(folder.path() / "db"));
  std::map<std::string, std::string> reports;
  Finder finder{*store->index(), [this](const std::string& id) { return MemoryFile(reports[id]); }};
};

TEST_F(Search, FindsEveryKindOfTermAtAnyDepth) {
  Add("other", "{}", R"({"iocs": [{"type": "domain", "value": "plain.example"}]})");
  Add("job", R"({"label": "inbox/Rechnung März.sh", "metadata": {"ticket": "SOC-4711"}})", R"({
    "environment": {"network": {"name": "of-the-lab"}},
    "members": [{"sample": {"md5": "0f343b0931126a20f133d67c2b018a3b"},
                 "branches": [{"files": [{"path": "/tmp/.kworker", "sha256": "feedface0123"}]}],
                 "signatures": [{"id": "download-and-run", "attack": ["T1105"]}]}],
    "iocs": [{"type": "url", "value": "http://c2.example/gate", "context": "requested"}],
    "network": {"dns": [{"name": "home.example"}]}, "cve": "CVE-2031-0001",
    "b": {"findings": [{"id": "empty_password"}]}})");
  for (const char* text :
       {"rechnung märz", "SOC-47", "0F343B0931126A20F133D67C2B018A3B", "6a20f133d67c", ".kworker",
        "feedface", "download-and-run", "t1105", "hxxp://c2[.]example/gate", "home.example",
        "CVE-2031-0001", "empty_password", "c2", "ä"}) {
    EXPECT_EQ(Find({.text = text}), "job") << text;
  }
  EXPECT_EQ(Find({.text = ".example"}), "job other");
  for (const char* text : {"of-the-lab", "requested", "url", "c2.example/gatf", "\" OR all"}) {
    EXPECT_EQ(Find({.text = text}), "") << text;
  }
}

TEST_F(Search, FindsTheLastOfManyIndicators) {
  Json iocs = Json::array();
  for (int n = 0; n < 20'000; ++n) iocs.push_back({{"value", Sha256(Cat(n))}});
  Add("many", "{}", Dump({{"iocs", iocs}}));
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
  EXPECT_EQ(Find({.kind = "detonation"}), "4 3 1");
  EXPECT_EQ(Find({.kind = "detonation", .limit = 1, .offset = 1}), "3");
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
  Add("a", R"({"label": "dropper"})", "{ cut");
  EXPECT_EQ(Find({.text = "dropper"}), "a");
}

}  // namespace
}  // namespace blastcell::jobs
