#include <rapidcheck.h>

#include "base/json.h"
#include "jobs/detonate/output/exports.h"
#include "jobs/detonate/output/members.h"
#include "jobs/detonate/recorder.h"
#include "jobs/detonate/rules/rule.h"
#include "jobs/detonate/verdict.h"
#include "report/envelope.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

using namespace std::string_literals;

std::string Encode(bc_event event, const std::vector<std::string>& texts = {}) {
  std::string tail;
  for (size_t i = 0; i < texts.size(); ++i) {
    event.text_size[i] = texts[i].size();
    tail += texts[i];
  }
  return Cat(BytesOf(event), tail);
}

std::string Fork(uint32_t parent, int64_t child) {
  return Encode({.kind = BC_FORK, .pid = parent, .a = child});
}
std::string Exec(uint32_t pid, const std::string& name) {
  return Encode({.kind = BC_EXEC, .pid = pid},
                {name + "\0bin\0"s, "", "/bin/" + name, name + "\0-x\0"s});
}

TEST(Recorder, KeepsTheSampleAndLeavesTheAgentOut) {
  Activity activity;
  Recorder recorder(activity, "sample", false);
  const std::string trace = Fork(1, 10) + Exec(10, "sh") + Fork(1, 11) + Exec(11, "ours") +
                            Fork(10, 12) + Exec(12, "id") + Encode({.kind = BC_EXIT, .pid = 10}) +
                            Encode({.kind = BC_TALLY, .a = 3, .c = BC_STOPPED_INTACT});
  for (const char byte : trace) recorder.Feed({&byte, 1});
  ASSERT_EQ(activity.processes.size(), 2);
  EXPECT_EQ(activity.processes[1].exe, "/bin/id");
  EXPECT_EQ(activity.processes[1].parent, 1);
  EXPECT_THAT(activity.processes[1].argv, testing::ElementsAre("id", "-x"));
  EXPECT_TRUE(recorder.sample_ended() && recorder.intact());
  EXPECT_EQ(recorder.alive(), 1);
  Json report = EmptyReport();
  AddBehaviour(report, {}, activity, {});
  EXPECT_EQ(report["problems"], Json::array({"3 events were lost in the guest"}));
}

TEST(Recorder, AnyTraceGivesATree) {
  using Step = std::tuple<uint8_t, uint8_t, int64_t, int64_t, int64_t, std::string>;
  EXPECT_TRUE(rc::check([](const std::vector<Step>& steps) {
    Activity activity;
    Recorder recorder(activity, "sample", false);
    recorder.Feed(Fork(1, 2) + Exec(2, "sh"));
    for (const auto& [kind, pid, a, b, c, text] : steps) {
      const bc_event event{
          .kind = uint16_t(1 + kind % BC_TALLY), .pid = pid % 4U, .a = a % 50, .b = b, .c = c};
      recorder.Feed(Encode(event, {text, text, text, text}));
    }
    for (const Process& process : activity.processes) RC_ASSERT(process.parent < process.id);
  }));
}

// Whether the rule matches a process with this command line, or why it is not supported.
std::string Try(const std::string& detection, const std::string& command) {
  RuleSet set;
  set.AddText(
      "f",
      "\xef\xbb\xbfid: r\r\nlogsource: {category: process_creation}\r\ndetection: " + detection,
      "sigma");
  if (set.rules.empty()) return set.unsupported.at(0).reason;
  return set.rules[0].test({.fields = {{"CommandLine", command}, {"DestinationIp", "192.0.2.9"}}})
             ? "yes"
             : "no";
}

TEST(Sigma, Values) {
  EXPECT_EQ(Try("{s: {CommandLine: 'A*c'}, condition: s}", "ab\nC"), "yes");
  EXPECT_EQ(Try(R"({s: {CommandLine: 'a\*c'}, condition: s})", "abc"), "no");
  EXPECT_EQ(Try("{s: {CommandLine|contains|all: [a, z]}, condition: s}", "abc"), "no");
  EXPECT_EQ(Try("{s: {CommandLine|re: B}, condition: s}", "abc"), "no");
  EXPECT_EQ(Try("{s: {DestinationIp|cidr: 192.0.2.0/28, Image: null}, condition: s}", ""), "yes");
  EXPECT_EQ(Try("{s: [bc], condition: s}", "abcd"), "yes");
}

TEST(Sigma, Conditions) {
  const std::string selections = "{s1: [a], s2: [z], f: [b], condition: ";
  EXPECT_EQ(Try(selections + "1 of s* and not f}", "ab"), "no");
  EXPECT_EQ(Try(selections + "s1 or s2 and f}", "a"), "yes");
  EXPECT_EQ(Try(selections + "(s1 or s2) and f}", "a"), "no");
  EXPECT_EQ(Try(selections + "all of them}", "abz"), "yes");
  EXPECT_THAT(Try(selections + "s1 | count() > 5}", ""), HasSubstr("not supported"));
  EXPECT_THAT(Try("{s: {Hashes: x}, condition: s}", ""), HasSubstr("Hashes is not recorded"));
}

std::string VerdictFor(const std::vector<std::pair<std::string, std::string>>& matches,
                       bool complete = true) {
  Json report = EmptyReport();
  for (const auto& [severity, tactic] : matches)
    report["signatures"].push_back({{"severity", severity}, {"tactic", tactic}});
  if (!complete) report::MarkFailed(report, "no guest");
  Judge(report, {});
  return Text(report, "verdict");
}

TEST(Verdict, FollowsTheContract) {
  EXPECT_EQ(VerdictFor({{"high", ""}}, false), "malicious");
  EXPECT_EQ(VerdictFor({{"medium", "impact"}, {"medium", "persistence"}}), "malicious");
  EXPECT_EQ(VerdictFor({{"medium", "impact"}, {"medium", "impact"}, {"low", "execution"}}),
            "suspicious");
  EXPECT_EQ(VerdictFor({{"low", "impact"}}), "no_findings");
  EXPECT_EQ(VerdictFor({}, false), "inconclusive");
}

TEST(Exports, HostileTextStaysAValue) {
  Json report = EmptyReport();
  report["iocs"].push_back(
      {{"type", "url"}, {"value", "http://a.example/'\\"}, {"context", "=1+\"1\""}});
  EXPECT_THAT(IocsAsCsv(report), HasSubstr(R"("'=1+""1""")"));
  EXPECT_EQ(AsStix(report)["objects"][2]["pattern"], R"([url:value = 'http://a.example/\'\\'])");
}

}  // namespace
}  // namespace blastcell::detonate
