// What a report says of its evidence, and what general code asks of it.
#include "base/hash.h"
#include "base/json.h"
#include "jobs/triage/job.h"
#include "jobs/triage/make_report.h"
#include "jobs/triage/output/present.h"
#include "jobs/triage/output/publish.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

using model::Completeness;
using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;

Report ReportOf(const std::vector<VersionEvidence>& evidence) {
  return MakeReport(
      {.id = "R-1", .cve = "CVE-2000-1", .versions = std::vector<VersionSpec>(evidence.size())},
      {.sha256 = Sha256("")}, evidence, Search::kSweep);
}

Report FixedInTwo() {
  return ReportOf({{.version = "1",
                    .generation = "gen_b",
                    .environment = {.vmm = "qemu", .clock_start = "2020-01-02T03:04:05Z"},
                    .control = ControlRun(),
                    .forked = {.attempts = 5, .hits = 5},
                    .crashes = {{"SIGSEGV in parse", {"parse"}, 5, 5}}},
                   {.version = "2", .generation = "gen_a", .forked = {.attempts = 5}}});
}

TEST(Report, SaysEachResultInOneSentence) {
  const Report report =
      ReportOf({{.version = "3.2.1", .forked = {50, 3, 11}}, {.version = "4", .forked = {50}}});
  EXPECT_EQ(report.versions.at(0).summary,
            "reproduced in 3 of 50 attempts from a clean snapshot of 3.2.1; 11 more crashed "
            "without control");
  EXPECT_THAT(report.versions.at(1).summary, HasSubstr("the rate is below 7.2%"));
}

TEST(Present, AGuestsWordsStayText) {
  const Report report = ReportOf({{.version = "1",
                                   .forked = {5, 1, 1},
                                   .crashes = {{"SIGSEGV in `<script>\x1b[2J\n# x", {}, 1}}}});
  EXPECT_EQ(HtmlPage(report).find("<script>"), std::string::npos);
  EXPECT_EQ(TerminalSummary(report).find("\x1b[2J"), std::string::npos);
  EXPECT_THAT(MarkdownNote(report), testing::ContainsRegex("x `SIGSEGV in '<script>[^`\n]*# x`\n"));
}

TEST(Present, ThePageSaysWhenAVersionHasNoRecordOfTraffic) {
  const Report report = ReportOf({{.version = "1", .mistake = "the PoC does not build"}});
  EXPECT_THAT(HtmlPage(report), HasSubstr("No traffic was recorded."));
}

TEST(Disturbed, NoResultOrRangeIsLeftInTheReportOrItsExports) {
  Report report = FixedInTwo();
  ASSERT_EQ(report.ranges.size(), 1U);
  const TempFolder output = TestFolder();
  Must(WriteExports(report, output.path()));

  Must(Job().disturb(report, "it was entered", output.path()));

  EXPECT_EQ(report.status, Completeness::kIncomplete);
  EXPECT_TRUE(report.ranges.empty());
  for (const VersionReport& version : report.versions) {
    EXPECT_EQ(version.result, Result::kInconclusive);
    EXPECT_EQ(version.cause.value_or(""), "it was entered");
  }
  const std::string osv = Must(ReadFile(output.path() / "osv.json"));
  EXPECT_EQ(Must(ParseJson(osv))["affected"][0]["versions"], Json::array());
  const std::string manifest = Must(ReadFile(output.path() / "manifest.sha256"));
  EXPECT_THAT(manifest, HasSubstr(Sha256(osv) + "  osv.json"));
  EXPECT_THAT(manifest, testing::Not(HasSubstr("manifest")));
  EXPECT_EQ(report.manifest_sha256, Sha256(manifest));
}

TEST(Finished, BeforeAnyAttemptIsNoFailureOfTheLab) {
  EXPECT_EQ(ReportOf({{.version = "1", .ended_on_request = true}}).status,
            Completeness::kIncomplete);
  EXPECT_EQ(ReportOf({{.version = "1", .lab_failure = "the guest died"}}).status,
            Completeness::kFailed);
}

TEST(Report, IsIncompleteIfItsTracedAttemptFailed) {
  Report report = FixedInTwo();
  FailedTrace failed{.version = "1"};
  failed.MarkFailed("the guest died");
  AddTracedAttempt(report, failed);
  EXPECT_EQ(report.status, Completeness::kIncomplete);
  EXPECT_THAT(report.problems, ElementsAre("the traced attempt: the guest died"));
  EXPECT_EQ(report.trace(), nullptr);
}

TEST(Job, DigestsEveryResultAndGeneration) {
  const jobs::Digest digest = Job().digest(FixedInTwo());
  EXPECT_THAT(digest.outcomes.value(), ElementsAre("reproduced", "not_reproduced"));
  EXPECT_THAT(digest.generations, ElementsAre("gen_a", "gen_b"));
  EXPECT_EQ(digest.sha256, Sha256(""));
}

TEST(Job, IsFoundByItsNamesAndCrashesButNotByItsLab) {
  report::SearchTerms terms;
  Job().search_terms(FixedInTwo(), terms);
  EXPECT_THAT(terms.all(), IsSupersetOf({"r-1", "cve-2000-1", "sigsegv in parse"}));
  EXPECT_THAT(terms.all(), Contains(Sha256("")));
  EXPECT_THAT(terms.all(), testing::Not(Contains("qemu")));
}

TEST(Job, IsReplayedAtTheSameTimeAndComparedByVersion) {
  Options options;
  Job().pin(FixedInTwo(), options);
  EXPECT_EQ(options.clock, "2020-01-02T03:04:05Z");
  report::Comparable facts;
  Job().compare(FixedInTwo(), facts);
  EXPECT_THAT(facts.Sorted(), IsSupersetOf({"status=complete", "environment: vmm=qemu",
                                            "ranges: introduced=1 fixed=2",
                                            "version 1: crashes: signature=SIGSEGV in parse",
                                            "version 2: target_absent=not_tried"}));
  EXPECT_THAT(facts.Sorted(), Contains("version 1: result=reproduced hits=5 attempts=5 "
                                       "crashes_without_control=0 timeouts=0"));
}

TEST(Job, CountsOnlyItsExportsAsReportFiles) {
  for (const char* name : {"note.md", "osv.json", "openvex.json", "manifest.sha256"}) {
    EXPECT_TRUE(Job().is_report_file(name)) << name;
  }
  for (const char* name : {"poc.diff", "attempts/1/forked-1/core", "attempts/1/forked-1/note.md"}) {
    EXPECT_FALSE(Job().is_report_file(name)) << name;
  }
}

}  // namespace
}  // namespace blastcell::triage
