#include "jobs/detonate/judge/flows.h"

#include "base/text.h"
#include "jobs/detonate/judge/escalation.h"
#include "jobs/detonate/judge/payloads.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

using model::DataKind;
using testing::ElementsAre;
using testing::IsEmpty;
using Op = behaviour::FileEvent::Op;

constexpr char kKey[] = "/home/user/.ssh/id_rsa";

// A shell (1) whose children are a reader (2) and a client (3), which calls drop.example.
class Flows : public testing::Test {
 protected:
  Flows() {
    activity.processes = {{.id = 1, .exe = "/usr/bin/bash", .output_pipe = 1},
                          {.id = 2, .parent = 1, .exe = "/usr/bin/cat", .output_pipe = 1},
                          {.id = 3, .parent = 1, .exe = "/usr/bin/curl", .start_ms = 20}};
    activity.files = {{.op = Op::kRead, .process = 2, .time_ms = 10, .path = kKey}};
    activity.sockets = {{.process = 3, .time_ms = 30, .address = "198.18.0.1", .port = 80}};
    traffic.connections = {{.address = "198.18.0.1", .name = "drop.example"}};
  }

  [[nodiscard]] std::vector<std::string> Found(const Sent& sent) const {
    std::vector<std::string> lines;
    for (const model::Flow& flow : FindFlows(decoys, {sent}, activity, traffic)) {
      lines.push_back(Cat(flow.what, ' ', flow.to, ' ', codec::WordFor(flow.proof)));
    }
    return lines;
  }

  const std::vector<Decoy> decoys = {{DataKind::kCredential, kKey, "a"},
                                     {DataKind::kVariable, "TOKEN", "b", "drop.example"},
                                     {DataKind::kSurvey, "the host name", "c"},
                                     {DataKind::kSurvey, "the disks", "d"}};
  const Sent noise{"drop.example", "http", {}, 400};
  const std::string chain = Cat(kKey, " drop.example chain");
  behaviour::Activity activity;
  model::Traffic traffic;
};

TEST_F(Flows, AMarkInTheTrafficIsProof) {
  EXPECT_THAT(Found({"drop.example", "http", {{0}}}),
              ElementsAre(Cat(kKey, " drop.example content")));
}

TEST_F(Flows, ATokenMayGoToItsOwnHost) {
  EXPECT_THAT(Found({"api.drop.example", "http", {{1}}}), IsEmpty());
  EXPECT_THAT(Found({"airdrop.example", "http", {{1}}}),
              ElementsAre("TOKEN airdrop.example content"));
}

TEST_F(Flows, OneFactIsNoSurvey) {
  EXPECT_THAT(Found({"drop.example", "http", {{2}}}), IsEmpty());
  EXPECT_EQ(Found({"drop.example", "http", {{2}, {3}}}).size(), 2);
}

TEST_F(Flows, ASiblingThatGotNothingIsNoLink) { EXPECT_THAT(Found(noise), IsEmpty()); }

TEST_F(Flows, APipeIsALink) {
  activity.processes[1].output_pipe = activity.processes[2].input_pipe = 7;
  EXPECT_THAT(Found(noise), ElementsAre(chain));
  EXPECT_THAT(Found({"drop.example", "http"}), ElementsAre(Cat(kKey, " drop.example contact")));
}

TEST_F(Flows, SoIsOutputThatTheShellTakes) {
  activity.processes[1].output_pipe = 7;
  EXPECT_THAT(Found(noise), ElementsAre(chain));
  activity.processes[2].start_ms = 5;
  EXPECT_THAT(Found(noise), IsEmpty());
}

TEST_F(Flows, SoIsAFileUnderAnyName) {
  activity.files.push_back({.op = Op::kCreate, .process = 2, .path = "/tmp/a", .stored = true});
  activity.files.push_back({.op = Op::kRename, .process = 1, .path = "/tmp/b", .other = "/tmp/a"});
  activity.files.push_back({.op = Op::kRead, .process = 3, .time_ms = 25, .path = "/tmp/b"});
  EXPECT_THAT(Found(noise), ElementsAre(chain));
}

TEST_F(Flows, SshMayUseItsKey) {
  activity.files[0].process = 3;
  EXPECT_THAT(Found(noise), ElementsAre(chain));
  activity.processes[2].exe = "/usr/bin/ssh";
  EXPECT_THAT(Found(noise), IsEmpty());
}

TEST(Payloads, TheLabelsOfADomainAreJoined) {
  model::Traffic traffic;
  traffic.dns = {{.name = "aaaaaaaaaaaa.0.t.example"},
                 {.name = "aaaaaaaaaaaa.0.t.example"},
                 {.name = "bbbbbbbbbbbb.1.t.example"}};
  const std::vector<Payload> payloads = PayloadsOf(traffic);
  ASSERT_EQ(payloads.size(), 1);
  EXPECT_EQ(payloads[0].host, "t.example");
  EXPECT_THAT(payloads[0].text, testing::EndsWith("\taaaaaaaaaaaabbbbbbbbbbbb"));
}

TEST(Decoys, ALossNeedsASearchOfEverything) {
  const std::vector<Decoy> decoys = {{DataKind::kDocument, "/a"}, {DataKind::kDocument, "/a"}};
  behaviour::Changes changes;
  const auto& file = changes.files["/a"] = {.change = model::ChangeKind::kDeleted, .on_disk = true};
  EXPECT_TRUE(MarkLosses(decoys, {0, 1}, false, changes));
  EXPECT_TRUE(file.preserved);
  EXPECT_FALSE(MarkLosses(decoys, {1}, false, changes));
  EXPECT_FALSE(file.lost);
  EXPECT_TRUE(MarkLosses(decoys, {1}, true, changes));
  EXPECT_TRUE(file.lost && !file.preserved);
}

TEST(Decoys, AListIsReadAsPeopleSaveIt) {
  const std::string line = "document\t/a b\t" + std::string(24, 'Q');
  for (const char* ending : {"", "\t\n", "\r\n\r\n"}) {
    const std::vector<Decoy> decoys = Must(ParseDecoys("\xef\xbb\xbf" + line + ending));
    ASSERT_EQ(decoys.size(), 1);
    EXPECT_EQ(decoys[0].name + decoys[0].mark + decoys[0].host, "/a b" + std::string(24, 'Q'));
  }
  EXPECT_THAT(ParseDecoys("document\t/a\tshort").error().message, HasSubstr("24 characters"));
}

TEST(Root, IsForASampleThatAskedAndLeftOrWasRefused) {
  for (const char* text : {"[ $(id -u) = 0 ]", "(($EUID))", "os.geteuid()", "exit if $> != 0;"}) {
    EXPECT_TRUE(AsksWhoItIs(text)) << text;
  }
  EXPECT_FALSE(AsksWhoItIs("grep -c valid -"));
  const auto asks = [] { return true; };
  Report report;
  report.run = {.ending = model::RunEnding::kExited, .exit_code = 0};
  EXPECT_EQ(WhyRoot(report, {}, asks), "it asked who it was and left");
  EXPECT_EQ(WhyRoot(report, {}, [] { return false; }), "");
  report.run.stdout_ = "1000\n";
  EXPECT_EQ(WhyRoot(report, {}, asks), "");
  EXPECT_EQ(WhyRoot(report, {{.reason = "refused", .needs_root = true}}, asks), "refused");
}

}  // namespace
}  // namespace blastcell::detonate
