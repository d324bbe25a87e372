// Evidence beside what must be concluded from it: tests/fixtures/judge/triage.
#include <algorithm>
#include "codec/codec.h"
#include "jobs/triage/judge/attempt.h"
#include "jobs/triage/judge/ranges.h"
#include "jobs/triage/judge/version.h"
#include "model/fault_code.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

struct ExpectedError {
  std::string fault;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(ExpectedError, (), (fault, message))

struct AttemptFixture {
  std::string name;
  Oracle oracle;
  AttemptEvidence evidence;
  std::optional<Outcome> outcome;
  std::optional<std::string> detail;
  std::optional<ExpectedError> error;
};
BOOST_DESCRIBE_STRUCT(AttemptFixture, (), (name, oracle, evidence, outcome, detail, error))

struct VersionFixture {
  VersionEvidence evidence;
  std::optional<Result> result;
  std::optional<std::string> doubt;
};
BOOST_DESCRIBE_STRUCT(VersionFixture, (), (evidence, result, doubt))

struct SweepFixture {
  std::string name;
  std::vector<VersionFixture> versions;
  std::vector<std::string> ranges;
};
BOOST_DESCRIBE_STRUCT(SweepFixture, (), (name, versions, ranges))

template <typename Fixture>
std::vector<Fixture> ReadJudgeFixtures(const std::string& name) {
  const std::string text = Must(ReadFile(Fixtures() / "judge/triage" / name));
  return Must(codec::Decode<std::vector<Fixture>>(text, name));
}

TEST(Judge, EachAttemptHasItsOutcome) {
  const auto fixtures = ReadJudgeFixtures<AttemptFixture>("attempts.json");
  ASSERT_FALSE(fixtures.empty());
  for (const AttemptFixture& fixture : fixtures) {
    SCOPED_TRACE(fixture.name);
    const Expected<Judgement> judged = JudgeAttempt(fixture.oracle, fixture.evidence);
    EXPECT_EQ(ErrorOf(judged), fixture.error ? fixture.error->message : "(no error)");
    if (judged) {
      EXPECT_EQ(judged->outcome, fixture.outcome);
      EXPECT_EQ(judged->detail, fixture.detail);
    } else if (fixture.error) {
      EXPECT_EQ(model::CodeOf(judged.error().fault), fixture.error->fault);
    }
  }
}

TEST(Judge, EachSweepHasItsResultsAndRanges) {
  const auto fixtures = ReadJudgeFixtures<SweepFixture>("sweeps.json");
  ASSERT_FALSE(fixtures.empty());
  for (const SweepFixture& fixture : fixtures) {
    SCOPED_TRACE(fixture.name);
    std::vector<VersionEvidence> evidence(fixture.versions.size());
    std::ranges::transform(fixture.versions, evidence.begin(), &VersionFixture::evidence);
    const std::vector<VersionResult> results = JudgeVersions(evidence);
    for (size_t i = 0; i < evidence.size(); ++i) {
      EXPECT_EQ(results.at(i).result, fixture.versions[i].result) << evidence[i].version;
      EXPECT_EQ(results.at(i).doubt, fixture.versions[i].doubt.value_or(""));
    }
    std::vector<std::string> ranges;
    for (const Range& range : FindRanges(results)) ranges.push_back(range.summary);
    EXPECT_EQ(ranges, fixture.ranges);
  }
}

TEST(Judge, TheOraclesCommandRunsOnlyOnceAllElseHolds) {
  const Oracle oracle{.file = "/tmp/hit", .output = "ok", .command = "true", .callback = "a"};
  AttemptEvidence evidence{.poc = PocRun()};
  EXPECT_EQ(CheckOracle(oracle, evidence), OracleState::kFails);
  evidence.poc->output_line = "ok";
  EXPECT_EQ(CheckOracle(oracle, evidence), OracleState::kNeedsCallback);
  evidence.callback_reached = true;
  EXPECT_EQ(CheckOracle(oracle, evidence), OracleState::kNeedsFile);
  evidence.file_exists = true;
  EXPECT_EQ(CheckOracle(oracle, evidence), OracleState::kNeedsCommand);
  evidence.oracle_command = CommandEnd();
  EXPECT_EQ(CheckOracle(oracle, evidence), OracleState::kHolds);
}

TEST(Judge, CrashesPastTheLimitMakeOneGroup) {
  VersionEvidence evidence;
  for (size_t i = 0; i < kMaxCrashKinds + 3; ++i) {
    EXPECT_EQ(evidence.CountCrash(Cat("crash ", i), {}, false), i <= kMaxCrashKinds);
  }
  EXPECT_FALSE(evidence.CountCrash("crash 0", {}, true));
  ASSERT_EQ(evidence.crashes.size(), kMaxCrashKinds + 1);
  EXPECT_EQ(evidence.crashes.front().hits, 1U);
  EXPECT_EQ(evidence.crashes.back().signature, "other crashes");
  EXPECT_EQ(evidence.crashes.back().count, 3U);
}

}  // namespace
}  // namespace blastcell::triage
