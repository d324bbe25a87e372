// Each file in tests/fixtures/firmware holds evidence beside what the judge must make of it.
#include <set>

#include "codec/codec.h"
#include "jobs/firmware/judge/boot.h"
#include "jobs/firmware/judge/case.h"
#include "jobs/firmware/judge/diff.h"
#include "jobs/firmware/judge/traffic.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace fixture {

struct BootResult {
  Stage reached = Stage::kNone;
  double seconds = 0;
  std::optional<double> http_seconds;
  std::vector<std::string> problems;
  std::vector<std::string> advice;
  std::vector<std::string> interventions;  // Their ids.
  std::vector<std::string> findings;       // Their titles.
};
BOOST_DESCRIBE_STRUCT(BootResult, (),
                      (reached, seconds, http_seconds, problems, advice, interventions, findings))

struct OfBoot {
  BootEvidence evidence;
  BootResult expected;
};
BOOST_DESCRIBE_STRUCT(OfBoot, (), (evidence, expected))

struct Outcome {
  CaseResult result = CaseResult::kError;
  std::string reason;
  std::optional<bool> confirmed;
};
BOOST_DESCRIBE_STRUCT(Outcome, (), (result, reason, confirmed))

struct OfCase {
  codec::Any case_;  // As in a line of a case file.
  CaseEvidence evidence;
  std::optional<CaseEvidence> second_fork;
  Outcome expected;
};
BOOST_DESCRIBE_STRUCT(OfCase, (), (case_, evidence, second_fork, expected))

}  // namespace fixture

namespace {

using testing::ElementsAre;
using testing::IsEmpty;

template <typename T>
std::map<std::string, T> FixturesIn(const char* folder) {
  std::map<std::string, T> all;
  for (const auto& file : std::filesystem::directory_iterator(Fixtures() / "firmware" / folder)) {
    const std::string name = file.path().stem();
    all[name] = Must(codec::Decode<T>(Must(ReadFile(file)), name));
  }
  return all;
}

std::vector<std::string> TitlesOf(const Judgement& judgement) {
  std::vector<std::string> titles;
  titles.reserve(judgement.findings.size());
  for (const Finding& finding : judgement.findings) titles.push_back(finding.title);
  return titles;
}

TEST(Judge, EachBootReachesItsStage) {
  std::set<Stage> stages;
  for (const auto& [name, boot] : FixturesIn<fixture::OfBoot>("boots")) {
    const BootJudgement judged = JudgeBoot(boot.evidence);
    fixture::BootResult result = {.reached = judged.boot.reached,
                                  .seconds = judged.boot.seconds,
                                  .problems = judged.problems,
                                  .advice = ItemsOf(judged.boot.advice),
                                  .findings = TitlesOf(judged)};
    if (const double* seconds = ValueOf(judged.boot.http_seconds)) result.http_seconds = *seconds;
    for (const Intervention& one : ItemsOf(judged.boot.interventions)) {
      result.interventions.push_back(one.id);
    }
    EXPECT_EQ(codec::Encode(result, 2), codec::Encode(boot.expected, 2)) << name;
    stages.insert(result.reached);
  }
  EXPECT_THAT(stages, ElementsAre(Stage::kKernel, Stage::kInit, Stage::kNetwork, Stage::kService));
}

TEST(Judge, EachCaseGetsItsResult) {
  std::set<CaseResult> results;
  for (const auto& [name, run] : FixturesIn<fixture::OfCase>("cases")) {
    const Case one = Must(ParseCases(run.case_.json, name)).cases.at(0);
    CaseOutcome outcome = JudgeCase(one, run.evidence);
    if (run.second_fork) outcome = Confirm(outcome, JudgeCase(one, *run.second_fork));
    const fixture::Outcome result = {outcome.result, outcome.reason, outcome.confirmed};
    EXPECT_EQ(codec::Encode(result), codec::Encode(run.expected)) << name;
    results.insert(outcome.result);
  }
  EXPECT_THAT(results, ElementsAre(CaseResult::kPassed, CaseResult::kUnmet, CaseResult::kCrashed,
                                   CaseResult::kHung, CaseResult::kPanicked, CaseResult::kError));
}

TEST(Judge, ASlowHostLeavesNothingOfACaseButHowSlowItWas) {
  CaseEvidence evidence = {.response = Response::kSilent, .body = "half an answer"};
  evidence.timing = {.due_ms = 4000, .timeout_ms = 4000, .elapsed_ms = 4000, .lost_ms = 3000};
  const CaseOutcome outcome = JudgeCase(Case(), evidence);
  EXPECT_EQ(outcome.slowdown, 4);
  EXPECT_EQ(ReportCase(Case(), "GET /", outcome).body, "");
  evidence.timing.lost_ms = 4000;
  EXPECT_EQ(JudgeCase(Case(), evidence).slowdown, kMaxStretch);
}

TEST(Judge, OnlyACaseThatDidNotPassKeepsItsRequest) {
  const CaseEvidence answered = {.response = Response::kAnswered,
                                 .body = std::string(device::kMaxBodyBytes, 'a')};
  const CaseReport passed = ReportCase(Case(), "GET /", JudgeCase(Case(), answered));
  EXPECT_FALSE(passed.request_base64);
  EXPECT_EQ(passed.body_cut, true);
  EXPECT_EQ(passed.body.size(), 200);
  const CaseReport unmet = ReportCase(Case(), "GET /", JudgeCase(Case(), CaseEvidence()));
  EXPECT_EQ(unmet.request_base64, "R0VUIC8=");
}

std::string NoBodies(const std::string& /*unused*/) { return ""; }

TEST(Judge, TlsIsCarelessOnlyIfTheDeviceDidNotTrustTheLab) {
  model::Traffic traffic;
  traffic.connections.resize(3);
  for (model::Connection& connection : traffic.connections) {
    connection.tls = true;
    connection.server_name = "careless.example";
    connection.service = "http";
  }
  traffic.connections[2].server_name = "careful.example";
  traffic.connections[2].service = "";
  EXPECT_THAT(TitlesOf(JudgeTraffic(traffic, {}, NoBodies)),
              ElementsAre("Accepted an untrusted certificate from careless.example"));
  EXPECT_THAT(TitlesOf(JudgeTraffic(traffic, {.trusts_lab = true}, NoBodies)), IsEmpty());
}

TEST(Judge, SecretsAreFoundInNamesAndBodiesButNotInDhcp) {
  model::Traffic traffic;
  traffic.dns.emplace_back().name = "sn123456.cloud.example";
  traffic.http.emplace_back().host = "cloud.example";
  traffic.http[0].body_sha256 = std::string(64, 'a');
  traffic.connections.emplace_back().service = "dhcp";
  traffic.connections[0].data_preview = device::kMacPrefix;
  const DeviceKnowledge knowledge = {
      .settings = {
          {"serial", "SN123456"}, {"psk", "hunter22"}, {"ssid", "cloud"}, {"os", "vx-1.0"}}};
  const auto body_of = [](const std::string&) { return "key=HUNTER22&os=vx-1.0"; };
  EXPECT_THAT(
      TitlesOf(JudgeTraffic(traffic, knowledge, body_of)),
      ElementsAre("Sent its serial to sn123456.cloud.example", "Sent its psk to cloud.example"));
}

TEST(Judge, ASearchForSecretsThatWasCutSaysSo) {
  DeviceKnowledge knowledge;
  for (int n = 0; n < 300; ++n) knowledge.settings.push_back({"password", Cat("secret", n)});
  EXPECT_THAT(JudgeTraffic({}, knowledge, NoBodies).problems,
              ElementsAre("its traffic was searched for only 200 of its secrets"));
}

TEST(Judge, ADiffIgnoresWhatChangesAtEveryBoot) {
  const auto booted = [](uint16_t client_port, const char* address, Reach reach) {
    Report report;
    report.services = std::vector<Service>{{.port = 80, .process = "httpd", .lan = reach},
                                           {.protocol = Protocol::kUdp, .port = client_port}};
    model::Connection& connection = report.network.emplace().connections.emplace_back();
    connection.name = "cloud.example";
    connection.address = address;
    return report;
  };
  const Diff diff = DiffReports(booted(40000, "198.18.0.1", Reach::kOpen),
                                booted(50000, "198.18.0.2", Reach::kBlocked));
  EXPECT_EQ(codec::Encode(diff), R"({"services":[{"name":"tcp 80","change":"changed",)"
                                 R"("a":"httpd open","b":"httpd blocked"}],"egress":[]})");
}

TEST(Judge, ADiffOfFilesNamesEachKindOfChange) {
  const auto line = [](const char* path, const char* mode) {
    return Cat(R"({"path":")", path, R"(","type":"folder","mode":")", mode, R"(","uid":0,"gid":0})",
               "\n");
  };
  const auto a = Must(ParseListing(line("/a", "0755") + line("/b", "0755") + line("/c", "0755")));
  const auto b = Must(ParseListing(line("/b", "0755") + line("/c", "0777") + line("/d", "0700")));
  EXPECT_EQ(codec::Encode(DiffFiles(a, b)),
            R"([{"name":"/a","change":"removed","a":"folder 0755 0 0","b":null},)"
            R"({"name":"/c","change":"changed","a":"folder 0755 0 0","b":"folder 0777 0 0"},)"
            R"({"name":"/d","change":"added","a":null,"b":"folder 0700 0 0"}])");
}

}  // namespace
}  // namespace blastcell::firmware
