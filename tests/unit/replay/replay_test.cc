#include "jobs/replay/replay.h"

#include "tests/unit/jobs/runner_fixture.h"

namespace blastcell::replay {
namespace {

using testing::ElementsAre;

class Replay : public jobs::RunnerFixture {
 protected:
  Replay() {
    kinds.push_back(KindFor(kinds));
    Start(kinds);
  }

  Options OptionsOf(const jobs::Record& job) {
    return Must(OptionsFor(kinds, job, ReportText(job.id)));
  }
  jobs::Record Repeat(const Options& options) {
    return AwaitEnd(Must(Submit({.kind = kName, .options = codec::AsAny(options)})).id);
  }
  model::Comparison ComparisonOf(const jobs::Record& job) {
    return Must(runner->ReadReport(job))->envelope().replay.value_or(model::Comparison());
  }

  jobs::Kinds kinds = {jobs::Erase(jobs::EchoJob())};
};

TEST_F(Replay, SaysWhatDiffers) {
  const jobs::Record first = AwaitEnd(SubmitEcho(R"({"say": ["a"]})"));
  Options options = OptionsOf(first);
  const jobs::Record again = Repeat(options);
  EXPECT_TRUE(ComparisonOf(again).same);
  EXPECT_EQ(ComparisonOf(again).of, first.id);
  EXPECT_EQ(OptionsOf(again).kind, "echo");

  options.options = {R"({"say": ["b"]})"};
  const model::Comparison other = ComparisonOf(Repeat(options));
  EXPECT_FALSE(other.same);
  EXPECT_THAT(other.only_before, ElementsAre("heard=a"));
  EXPECT_THAT(other.only_now, ElementsAre("heard=b"));
}

TEST_F(Replay, OneThatWasVisitedIsNeverTheSame) {
  Options options = OptionsOf(AwaitEnd(SubmitEcho(R"({"say": ["a"]})")));
  options.options = {R"({"say": ["a"], "visit": true})"};
  const model::Comparison comparison = ComparisonOf(Repeat(options));
  EXPECT_FALSE(comparison.same);
  EXPECT_THAT(comparison.only_now, ElementsAre(HasSubstr("by bob")));
}

TEST_F(Replay, LeavesOutTheStrayOptionsOfAStoredJob) {
  jobs::Record job = AwaitEnd(SubmitEcho("{}"));
  job.options = codec::Any{R"({"say": ["a"], "sya": 500, "wait": "yes"})"};
  EXPECT_EQ(OptionsOf(job).options.json, R"({"say":["a"],"clock":"2031-04-05"})");
}

TEST_F(Replay, RefusesAReportThatItCannotCompare) {
  const jobs::Record job = AwaitEnd(SubmitEcho("{}"));
  std::string later = ReportText(job.id);
  later.replace(later.find("echo/1"), 6, "echo/2");
  for (const std::string& report : {later, std::string("{ cut"), std::string("{}")}) {
    EXPECT_THAT(ErrorOf(OptionsFor(kinds, job, report)), HasSubstr("no way to compare"));
  }
  EXPECT_THAT(ErrorOf(Submit({.kind = kName, .options = {R"({"kind": "replay"})"}})),
              HasSubstr("cannot be replayed"));
}

TEST_F(Replay, KeepsTheSecretsAndTheReachOfTheJobThatItRepeats) {
  codec::Any options{R"({"kind":"echo","options":{"passwords":["x"],"allow":["a.example:1"]}})"};
  EXPECT_TRUE(kinds.back().reaches_real_hosts(options));
  EXPECT_TRUE(kinds.back().erase_secrets(options));
  EXPECT_EQ(options.json, R"({"kind":"echo","options":{"allow":["a.example:1"]}})");
}

}  // namespace
}  // namespace blastcell::replay
