#include "codec/codec.h"
#include "jobs/firmware/device.h"
#include "jobs/firmware/job.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace {

TEST(Disturbed, NoCaseOfEitherSideStaysPassed) {
  Report report;
  report.a.emplace().findings.emplace(1);
  report.b.emplace().cases = std::vector<CaseReport>{{"ping", CaseResult::kPassed}};
  report.diff.emplace(Diff{.cases = std::vector<Change>(), .files = std::vector<Change>()});
  const TempFolder output = TestFolder();
  Must(MakeFolders(output.path() / "b"));

  Must(Job().disturb(report, "it was entered", output.path()));

  for (const Report& part : {report, *report.a, *report.b}) {
    EXPECT_EQ(part.status, model::Completeness::kIncomplete);
    EXPECT_THAT(part.problems, testing::ElementsAre("it was entered"));
  }
  EXPECT_EQ(ItemsOf(report.a->findings).size(), 1);
  EXPECT_EQ(ItemsOf(report.b->cases).at(0).result, CaseResult::kError);
  EXPECT_EQ(codec::Encode(report.diff), R"({"files":[]})");
  EXPECT_THAT(Must(ReadFile(output.path() / "b/junit.xml")), HasSubstr(R"(errors="1")"));
}

TEST(ReportFiles, AreThoseThatWeWroteAndNotTheImagesOwn) {
  for (const char* name : {"junit.xml", "a/sbom.cdx.json", "b/console.log", "capture.pcap"}) {
    EXPECT_TRUE(Job().is_report_file(name)) << name;
  }
  for (const char* name : {"rootfs.tar", "a/listing.jsonl", "bodies/junit.xml", "a/"}) {
    EXPECT_FALSE(Job().is_report_file(name)) << name;
  }
}

TEST(Options, HaveDefaultsAndNameTheirRange) {
  const Options options = Must(codec::Decode<Options>(R"({"action": "run"})", "options"));
  EXPECT_EQ(options.max_size, 512);
  EXPECT_EQ(options.network, "fake");
  EXPECT_THAT(ErrorOf(codec::Decode<Options>(R"({"max_depth": 99})", "options")),
              HasSubstr("from 1 to 32"));
}

TEST(Survey, AListAtItsLimitIsNamed) {
  device::Survey survey;
  survey.listeners.resize(199);
  EXPECT_THAT(CutsOf(survey), testing::IsEmpty());
  survey.listeners.resize(200);
  EXPECT_THAT(CutsOf(survey),
              testing::ElementsAre("only the first 200 listening sockets are listed"));
}

}  // namespace
}  // namespace blastcell::firmware
