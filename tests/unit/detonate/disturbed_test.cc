#include "codec/codec.h"
#include "jobs/detonate/parts.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

TEST(Disturbed, NoReportWithinStaysCleanAndFindingsStay) {
  const TempFolder output = TestFolder();
  const Report clean = Report::Of({.name = "a.sh",
                                   .md5 = std::string(32, '0'),
                                   .sha1 = std::string(40, '0'),
                                   .sha256 = std::string(64, '0')});
  Report branch = clean;
  branch.branch = BranchInfo{.name = "b"};
  Must(MakeFolders(output.path() / "members/1/branches/b"));
  Must(PublishPart(branch, {}, output.path() / "members/1", "branches/b"));
  Report member = clean;
  member.branches = std::vector{branch};
  Must(PublishPart(member, {}, output.path(), "members/1"));
  ASSERT_EQ(member.verdict, Verdict::kNoFindings);
  Report report = clean;
  report.verdict = Verdict::kMalicious;
  report.members = std::vector{member};

  Must(MarkDisturbed(report, "it was entered", output.path()));

  EXPECT_EQ(report.verdict, Verdict::kMalicious);
  EXPECT_EQ(report.status, model::Completeness::kIncomplete);
  for (const char* folder : {"members/1", "members/1/branches/b"}) {
    const std::string text = Must(ReadFile(output.path() / folder / "report.json"));
    const Report part = Must(codec::Decode<Report>(text, folder));
    EXPECT_EQ(part.verdict, Verdict::kInconclusive);
    EXPECT_EQ(part.status, model::Completeness::kIncomplete);
    EXPECT_THAT(part.reasons, testing::ElementsAre("it was entered"));
    EXPECT_THAT(part.problems, testing::ElementsAre("it was entered"));
    EXPECT_THAT(Must(ReadFile(output.path() / folder / "misp.json")), HasSubstr(": inconclusive"));
  }
}

}  // namespace
}  // namespace blastcell::detonate
