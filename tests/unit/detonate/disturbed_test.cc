#include "base/json.h"
#include "jobs/detonate/compose.h"
#include "jobs/detonate/job.h"
#include "jobs/detonate/output/members.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

using testing::ElementsAre;

TEST(Disturbed, NoReportWithinStaysCleanAndFindingsStay) {
  const TempFolder output = TestFolder();
  Json clean = EmptyReport();
  clean["sample"] = {{"name", "a.sh"}};
  Json branch = clean;
  branch["branch"] = {{"name", "b"}};
  Must(MakeFolders(output.path() / "members/1/branches/b"));
  Must(PublishPart(branch, {}, output.path() / "members/1", "branches/b"));
  Json member = clean;
  member["branches"].push_back(branch);
  Must(PublishPart(member, {}, output.path(), "members/1"));
  ASSERT_EQ(member["verdict"], "no_findings");
  Json report = clean;
  report["verdict"] = "malicious";
  report["members"].push_back(member);

  MarkDisturbed(report, "it was entered");
  Must(RewriteExports(report, output.path()));

  EXPECT_EQ(report["verdict"], "malicious");
  EXPECT_EQ(report["status"], "incomplete");
  for (const char* folder : {"members/1", "members/1/branches/b"}) {
    const Json part = Must(ReadFile(output.path() / folder / "report.json").and_then(ParseJson));
    EXPECT_EQ(part["verdict"], "inconclusive");
    EXPECT_EQ(part["status"], "incomplete");
    EXPECT_THAT(Texts(part, "reasons"), ElementsAre("it was entered"));
    EXPECT_THAT(Texts(part, "problems"), ElementsAre("it was entered"));
    EXPECT_THAT(Must(ReadFile(output.path() / folder / "misp.json")), HasSubstr(": inconclusive"));
  }
}

}  // namespace
}  // namespace blastcell::detonate
