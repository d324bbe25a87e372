#include "behaviour/rules/rule.h"
#include "tests/unit/support.h"

namespace blastcell::behaviour {
namespace {

// Whether the rule matches a process with this command line, or why it is not supported.
std::string Try(const std::string& detection, const std::string& command) {
  RuleSet set;
  set.AddText(
      "f",
      "\xef\xbb\xbfid: r\r\nlogsource: {category: process_creation}\r\ndetection: " + detection,
      model::RuleSource::kSigma);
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

}  // namespace
}  // namespace blastcell::behaviour
