#include "codec/codec.h"
#include "jobs/detonate/judge/doubts.h"
#include "jobs/detonate/judge/escalation.h"
#include "jobs/detonate/judge/iocs.h"
#include "jobs/detonate/judge/lift.h"
#include "jobs/detonate/judge/trace.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {

struct VerdictFixture {
  std::string about;
  Evidence evidence;
  Judgement expected;
};
BOOST_DESCRIBE_STRUCT(VerdictFixture, (), (about, evidence, expected))

struct DoubtFixture {
  std::string about;
  Identity identity;
  Conditions conditions = {"user", 60'000};
  behaviour::Outcome run;
  behaviour::Activity activity;
  std::vector<Doubt> expected;

  static void Annotate(codec::Notes<DoubtFixture>& notes) {
    notes.HasDefaults();
    notes(&DoubtFixture::expected).Required();
  }
};
BOOST_DESCRIBE_STRUCT(DoubtFixture, (), (about, identity, conditions, run, activity, expected))

namespace {

template <typename Fixture>
std::vector<Fixture> ReadFixtures(const std::string& name) {
  const std::string text = Must(ReadFile(Fixtures() / "judge/detonation" / name));
  std::vector<Fixture> fixtures = Must(codec::Decode<std::vector<Fixture>>(text, name));
  EXPECT_FALSE(fixtures.empty());
  return fixtures;
}

model::Signature Matched(const char* id, model::Severity severity) {
  model::Signature signature{.evidence = {{"ran a", 1}}};
  signature.id = id;
  signature.severity = severity;
  return signature;
}

TEST(Verdict, FollowsTheContract) {
  for (const auto& fixture : ReadFixtures<VerdictFixture>("verdicts.json")) {
    EXPECT_EQ(codec::Encode(Judge(fixture.evidence)), codec::Encode(fixture.expected))
        << fixture.about;
  }
}

TEST(Doubts, FollowFromWhatWasRecorded) {
  for (const auto& fixture : ReadFixtures<DoubtFixture>("doubts.json")) {
    const std::vector<Doubt> doubts =
        FindDoubts(fixture.identity, fixture.conditions, fixture.run, fixture.activity);
    EXPECT_EQ(codec::Encode(doubts), codec::Encode(fixture.expected)) << fixture.about;
  }
}

TEST(Escalation, IsForASampleThatHidOrDidNothing) {
  Report report;
  EXPECT_EQ(WhyEscalate(report), "");  // It did not start.
  report.run.ending = model::RunEnding::kExited;
  EXPECT_EQ(WhyEscalate(report), "it changed no file and contacted no host");
  report.files.emplace_back();
  EXPECT_EQ(WhyEscalate(report), "");
  EXPECT_TRUE(WorthRepeating(report));
  report.signatures = {Matched("vm-check", model::Severity::kMedium)};
  EXPECT_EQ(WhyEscalate(report), "it checked for a virtual machine");
  EXPECT_FALSE(WorthRepeating(report));
  report.environment.tier = TierUsed::kDeep;
  EXPECT_EQ(WhyEscalate(report), "");
}

TEST(Lift, APartsFindingsBecomeTheWholesOnce) {
  Report whole;
  whole.signatures = {Matched("a", model::Severity::kLow)};
  whole.iocs = {{IocType::kDomain, "a.example"}};
  Report part = whole;
  part.signatures.push_back(Matched("b", model::Severity::kHigh));
  part.iocs.push_back({IocType::kDomain, "b.example"});
  part.MarkFailed("no guest");
  LiftFindings(whole, part, "b.sh");
  EXPECT_EQ(whole.status, model::Completeness::kFailed);
  EXPECT_THAT(whole.problems, testing::ElementsAre("b.sh: no guest"));
  EXPECT_EQ(whole.iocs.size(), 2);
  ASSERT_EQ(whole.signatures.size(), 2);
  EXPECT_EQ(codec::Encode(whole.signatures[0].evidence),
            R"([{"text":"b.sh: ran a","process":null,"time_ms":0}])");
}

TEST(Lift, OnlyAnInconclusivePartCastsDoubt) {
  std::vector<Doubt> doubts;
  LiftDoubt(doubts, Judge({}), "a.sh");
  LiftDoubt(doubts, Judge({.doubts = {{"it was refused", "rerun as root"}}}), "b.sh");
  ASSERT_EQ(doubts.size(), 1);
  EXPECT_EQ(doubts[0].reason, "b.sh is inconclusive");
  EXPECT_EQ(doubts[0].suggestion, "rerun as root");
}

TEST(Iocs, LeaveOutWhatTheLabMadeUp) {
  model::Traffic traffic;
  traffic.dns = {{.name = "C2.example", .answers = {"198.18.0.1"}}, {.name = "web-10"}};
  traffic.connections = {
      {.address = "198.18.0.1"}, {.address = "10.0.2.1"}, {.address = "203.0.113.9", .port = 23}};
  traffic.http = {{.method = "GET",
                   .host = "c2.example:8080",
                   .path = "/a",
                   .port = 8080,
                   .response_sha256 = "served",
                   .response_made_up = true}};
  Report report;
  report.network = traffic;
  for (const char* sha256 : {"served", "placed", "own"}) {
    report.files.push_back({.path = Cat("/tmp/", sha256), .sha256 = sha256, .size = 1});
  }
  std::vector<std::string> values;
  for (const Ioc& ioc : FindIocs(report, "web-10", {{"/etc/hosts", "placed"}}))
    values.push_back(ioc.value);
  EXPECT_THAT(values,
              testing::ElementsAre("c2.example", "http://c2.example:8080/a", "203.0.113.9", "own"));
}

TEST(Trace, AResolversProbeIsNoContact) {
  model::Traffic traffic;
  traffic.dns = {{.answers = {"198.18.0.1", "198.18.0.2"}}};
  traffic.connections = {{.protocol = model::Transport::kUdp, .address = "198.18.0.2"}};
  behaviour::Activity activity;
  for (const std::string& address : traffic.dns[0].answers) {
    activity.sockets.push_back({.protocol = model::SocketProtocol::kUdp, .address = address});
  }
  DropResolverProbes(activity, traffic);
  ASSERT_EQ(activity.sockets.size(), 1);
  EXPECT_EQ(activity.sockets[0].address, "198.18.0.2");
}

}  // namespace
}  // namespace blastcell::detonate
