#include "tests/unit/jobs/echo_job.h"
#include "tests/unit/support.h"

namespace blastcell::jobs {
namespace {

TEST(Kind, RefusesANewJobsStrayOptionByName) {
  const Kind kind = Erase(EchoJob());
  EXPECT_THAT(ErrorOf(kind.check({R"({"sya": []})"}, "")), HasSubstr("options.sya is unknown"));
  EXPECT_THAT(ErrorOf(kind.check({R"({"wait": 1})"}, "")), HasSubstr("options.wait must be"));
  EXPECT_THAT(ErrorOf(kind.check({"[]"}, "")), HasSubstr("options must be an object"));
  EXPECT_TRUE(kind.check({R"({"wait": null})"}, ""));
}

TEST(Kind, IgnoresAStoredJobsStrayOptions) {
  const auto options = Must(ReadStoredOptions<EchoOptions>({R"({"sya":1,"wait":1,"say":["a"]})"}));
  EXPECT_FALSE(options.wait);
  EXPECT_THAT(options.say, testing::ElementsAre("a"));
}

TEST(Kind, ErasesOnlySecrets) {
  const Kind kind = Erase(EchoJob());
  codec::Any options{R"({"passwords": ["x"], "say": []})"};
  EXPECT_TRUE(kind.erase_secrets(options));
  EXPECT_EQ(options.json, R"({"say":[]})");
  options.json = R"({"passwords": []})";
  EXPECT_FALSE(kind.erase_secrets(options));
}

TEST(Kind, KnowsItsFilesAndWhetherItReachesRealHosts) {
  const Kind kind = Erase(EchoJob());
  for (const char* name : {"report.json", "report.html", "echo.csv"}) {
    EXPECT_TRUE(kind.is_report_file(name)) << name;
  }
  EXPECT_FALSE(kind.is_report_file("files/report.json"));
  EXPECT_TRUE(kind.reaches_real_hosts({R"({"allow": ["a.example:443"]})"}));
  EXPECT_FALSE(kind.reaches_real_hosts({"{}"}));
}

}  // namespace
}  // namespace blastcell::jobs
