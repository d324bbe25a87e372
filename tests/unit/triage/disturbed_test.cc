#include "base/hash.h"
#include "base/json.h"
#include "jobs/triage/report.h"
#include "jobs/triage/sweep.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

Json ReportOf(const std::vector<Findings>& findings) {
  return MakeReport({.id = "R-1", .cases = {{}}}, {}, findings, false);
}

TEST(Disturbed, NoResultOrRangeIsLeftInTheReportOrItsExports) {
  Json report = ReportOf({{.version = "1", .forked = {.attempts = 5, .hits = 5}},
                          {.version = "2", .forked = {.attempts = 5}}});
  ASSERT_EQ(report["ranges"].size(), 1);
  const TempFolder output = TestFolder();
  Must(RewriteExports(report, output.path()));

  MarkDisturbed(report, "it was entered");
  Must(RewriteExports(report, output.path()));

  EXPECT_EQ(report["status"], "incomplete");
  EXPECT_EQ(report["ranges"], Json::array());
  for (const Json& version : report["versions"]) {
    EXPECT_EQ(version["result"], "inconclusive");
    EXPECT_EQ(version["cause"], "it was entered");
  }
  const std::string osv = Must(ReadFile(output.path() / "osv.json"));
  EXPECT_EQ(Must(ParseJson(osv))["affected"], Json::array());
  const std::string manifest = Must(ReadFile(output.path() / "manifest.sha256"));
  EXPECT_THAT(manifest, HasSubstr(Sha256(osv) + "  osv.json"));
  EXPECT_THAT(manifest, testing::Not(HasSubstr("manifest")));
  EXPECT_EQ(report["manifest_sha256"], Sha256(manifest));
}

TEST(Finished, BeforeAnyAttemptIsNoFailureOfTheLab) {
  EXPECT_EQ(ReportOf({{.version = "1", .cut_short = kEndedOnRequest}})["status"], "incomplete");
  EXPECT_EQ(ReportOf({{.version = "1", .cut_short = "the guest died"}})["status"], "failed");
}

}  // namespace
}  // namespace blastcell::triage
