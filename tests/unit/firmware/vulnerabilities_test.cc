#include "jobs/firmware/judge/vulnerabilities.h"

#include "codec/codec.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace {

Component Toy(const std::string& name, const std::string& version) {
  return {.name = name,
          .version = version,
          .cpes = {{Cat("cpe:2.3:a:toys:", name, ":", version, ":*:*:*:*:*:*:*")}},
          .files = {{"/sbin/" + name}}};
}

TEST(Vulnerabilities, MatchByTheOrderOfVersions) {
  const std::tuple<const char*, const char*, bool> cases[] = {
      {"1.9", R"("before": "1.10")", true},
      {"1.10", R"("before": "1.10.0")", false},
      {"1.10", R"("through": "1.10.0")", true},
      {"2.79rc1", R"("before": "2.79")", true},
      {"2.4.2b3", R"("from": "2.4.2")", false},
      {"1.0.2g", R"("from": "1.0.2", "before": "1.0.2h")", true},
      {"1.0.2za", R"("after": "1.0.2z")", true},
      {"1.0.2u", R"("before": "1.0.2h")", false},
      {"8.1p1", R"("through": "8.1")", true},
      {"2012.55", R"("before": "0.53")", false}};
  for (const auto& [version, bounds, matches] : cases) {
    const auto range =
        Must(codec::Decode<FeedRange>(Cat(R"({"product": "a:toys:x", )", bounds, "}"), "range"));
    Report report;
    report.components = {Toy("x", version), Toy("other", version)};
    JudgeVulnerabilities(Feed{{}, {{"TOY-1", 5, "", {range}}}}, report);
    EXPECT_EQ(ItemsOf(report.vulnerabilities).size(), matches ? 1 : 0) << version << bounds;
  }
}

TEST(Vulnerabilities, AreRankedByExposureAndThenByScore) {
  Report report;
  Feed feed;
  report.components.emplace();
  for (double score = 9; const char* name : {"idle", "runs", "listens", "wan"}) {
    report.components->push_back(Toy(name, "1.0"));
    feed.kept.push_back({name, score--, "", {{.product = Cat("a:toys:", name), .before = "2"}}});
  }
  report.services = {{.port = 80, .process = "listens", .lan = Reach::kOpen},
                     {.port = 22, .process = "wan", .wan = Reach::kOpen},
                     {.port = 99, .process = "runs", .lan = Reach::kNotBound}};
  const auto order = [&] {
    JudgeVulnerabilities(feed, report);
    std::string ids;
    for (const Vulnerability& one : ItemsOf(report.vulnerabilities)) ids += one.id + " ";
    return ids;
  };
  EXPECT_EQ(order(), "idle runs listens wan ");
  JudgeExposure({{"runs", "", {"/sbin/runs"}},
                 {"listens", "", {"/lib/libc.so", "/mnt/app/sbin/listens"}},
                 {"wan", "", {"/sbin/wan"}}},
                report);
  EXPECT_EQ(order(), "wan listens runs idle ");
}

TEST(Vulnerabilities, ASearchThatWasCutSaysSo) {
  Report report;
  report.components = std::vector(201, Toy("x", "1"));
  JudgeVulnerabilities(Feed{{}, {{"TOY-1", 5, "", {{.product = "a:toys:x", .before = "2"}}}}},
                       report);
  EXPECT_EQ(ItemsOf(report.vulnerabilities).size(), 200);
  EXPECT_THAT(report.problems, testing::ElementsAre(HasSubstr("after 200 components")));
}

TEST(Vulnerabilities, WithoutAFeedThereIsNoListAtAll) {
  Report report;
  report.components = {Toy("x", "1")};
  JudgeVulnerabilities(std::nullopt, report);
  EXPECT_FALSE(report.vulnerabilities);
  EXPECT_THAT(WhatWasChecked(report), HasSubstr("None was checked"));
}

}  // namespace
}  // namespace blastcell::firmware
