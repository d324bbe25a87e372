#include "jobs/detonate/job.h"

#include "base/text.h"
#include "codec/codec.h"
#include "jobs/detonate/output/exports.h"
#include "jobs/detonate/settings.h"
#include "jobs/detonate/traffic.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

Expected<Settings> SettingsFrom(std::string_view options) {
  return codec::Decode<Options>(options, "options").and_then(Settings::From);
}

TEST(Settings, FillInTheDefaults) {
  const Settings settings = Must(SettingsFrom(R"({"name": "../a b", "timeout": 1.5, "seed": 7})"));
  EXPECT_EQ(settings.name, "a b");
  EXPECT_EQ(settings.timeout, 1500ms);
  EXPECT_EQ(settings.long_timeout, 15s);
  EXPECT_EQ(settings.seed, 7);
  EXPECT_EQ(Must(SettingsFrom(R"({"timeout": 3000})")).long_timeout, 1h);
  EXPECT_EQ(Must(codec::Decode<Options>(R"({"tier": "Deep"})", "options")).tier, Tier::kDeep);
}

TEST(Settings, ABranchKeepsTheNetworkOptionsThatItLeavesOut) {
  const Settings settings = Must(SettingsFrom(R"({"allow": ["a.example:443"], "fork_at": 2,
      "branches": [{"name": "A", "setup": "true"}, {"name": "b", "network": "none"}]})"));
  EXPECT_EQ(settings.fork_at, "2000");
  ASSERT_EQ(settings.branches.size(), 2);
  EXPECT_EQ(settings.branches[0].name, "a");
  EXPECT_EQ(settings.branches[0].network.allow.size(), 1);
  EXPECT_EQ(settings.branches[1].network.mode, "none");
  EXPECT_TRUE(settings.branches[1].network.allow.empty());
}

TEST(Settings, NameAMistake) {
  EXPECT_THAT(ErrorOf(SettingsFrom(R"({"timeout": 0})")), HasSubstr("options.timeout"));
  EXPECT_THAT(ErrorOf(SettingsFrom(R"({"args": ["\u0000"]})")), HasSubstr("'args'"));
  EXPECT_THAT(ErrorOf(SettingsFrom(R"({"fork_at": "dns"})")), HasSubstr("1 to 8 branches"));
  EXPECT_THAT(ErrorOf(SettingsFrom(R"({"branches": [{"name": "../a"}]})")),
              HasSubstr("a branch's name"));
}

TEST(Traffic, OfSeveralGuestsIsMarked) {
  const auto lookup = [](const char* name) { return model::Traffic{.dns = {{.name = name}}}; };
  model::Traffic traffic = lookup("b");
  PrependTraffic(traffic, lookup("a"));
  AppendTraffic(traffic, lookup("c"));
  std::string seen;
  for (const model::Lookup& entry : traffic.dns) {
    seen += Cat(entry.name, entry.before_fork ? "<" : "", entry.after_reboot ? ">" : "");
  }
  EXPECT_EQ(seen, "a<bc>");
}

TEST(Job, KnowsEveryGenerationThatItRanOn) {
  Report first{.database = DecoyDatabase{.environment = {.generation = "database"}}};
  first.environment.generation = "fast";
  Report member;
  member.environment.generation = "deep";
  member.first_run.emplace(first);
  const Report report{.members = std::vector{member}};
  EXPECT_THAT(Job().digest(report).generations, testing::ElementsAre("database", "deep", "fast"));
}

TEST(Job, AGuestsFileIsNeverAReportFile) {
  for (const char* name :
       {"iocs.csv", "members/2/report.html", "first-run/branches/b/capture.pcap"}) {
    EXPECT_TRUE(Job().is_report_file(name)) << name;
  }
  for (const char* name :
       {"", "memory.raw", "bodies/0f", "members/1/files/report.json", "files/report.json",
        "members/report.json", "members/1/dropped.zip", "tls-keys.log"}) {
    EXPECT_FALSE(Job().is_report_file(name)) << name;
  }
}

TEST(Exports, MarkOnlyRealIndicatorsAndNameTheirMember) {
  Report report{.iocs = {{IocType::kDomain, "c2.example", "looked up", true, "a.sh"},
                         {IocType::kDomain, "github.com", "looked up", false, "b.sh"}}};
  report.verdict = Verdict::kMalicious;
  EXPECT_THAT(IocsAsCsv(report), HasSubstr(R"("c2.example","looked up",malicious,true,"a.sh")"));
  EXPECT_THAT(AsStix(report), HasSubstr("a.sh: looked up"));
  EXPECT_THAT(AsStix(report), testing::Not(HasSubstr("github.com")));
  EXPECT_EQ(Occurrences(AsMisp(report), R"("to_ids": true)"), 1);
  EXPECT_EQ(Occurrences(AsMisp(report), R"("to_ids": false)"), 1);
}

TEST(Exports, HostileTextStaysAValue) {
  const Report report{.iocs = {{IocType::kUrl, "http://a.example/'\\", "=1+\"1\"", true}}};
  EXPECT_THAT(IocsAsCsv(report), HasSubstr(R"("'=1+""1""")"));
  const std::string pattern = R"([url:value = 'http://a.example/\'\\'])";
  EXPECT_THAT(AsStix(report), HasSubstr(codec::Encode(pattern)));
}

}  // namespace
}  // namespace blastcell::detonate
