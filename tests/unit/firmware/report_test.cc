#include "base/json.h"
#include "jobs/firmware/device.h"
#include "jobs/firmware/job.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace {

TEST(Disturbed, NoCaseOfEitherSideStaysPassed) {
  Json report = Must(ParseJson(R"({"status": "complete", "diff": {"cases": [], "files": []},
    "a": {"status": "complete", "findings": [{"id": "telnet"}]},
    "b": {"status": "complete", "cases": [{"name": "ping", "result": "passed"}]}})"));
  const TempFolder output = TestFolder();
  Must(MakeFolders(output.path() / "b"));

  MarkDisturbed(report, "it was entered");
  Must(RewriteExports(report, output.path()));

  for (const Json& part : {report, report["a"], report["b"]}) {
    EXPECT_EQ(part["status"], "incomplete");
    EXPECT_EQ(Dump(part["problems"]), R"(["it was entered"])");
  }
  EXPECT_EQ(report["a"]["findings"].size(), 1);
  EXPECT_EQ(report["b"]["cases"][0]["result"], "error");
  EXPECT_EQ(Dump(report["diff"]), R"({"files":[]})");
  EXPECT_THAT(Must(ReadFile(output.path() / "b/junit.xml")), HasSubstr(R"(errors="1")"));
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
