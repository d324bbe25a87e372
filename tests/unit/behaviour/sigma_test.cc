#include "behaviour/rules/rule.h"
#include "behaviour/rules/signatures.h"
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

// The same for a whole run, and a rule with one selection.
std::string TryOn(const Activity& activity, const std::string& source, const std::string& fields) {
  RuleSet set;
  set.AddText("f",
              Cat("id: r\nlogsource: {", source, "}\ndetection: {s: {", fields, "}, condition: s}"),
              model::RuleSource::kSigma);
  if (set.rules.empty()) return set.unsupported.at(0).reason;
  return MatchRules({&set}, {activity, {}, {}}).empty() ? "no" : "yes";
}

Activity ScriptRun(const std::string& path) {
  return {.processes = {{.id = 1,
                         .exe = "/usr/bin/dash",
                         .invoked = path,
                         .argv = {"/bin/sh", path, "stop"},
                         .script = true}}};
}

TEST(Sigma, TheImageOfAScriptIsItsInterpreter) {
  const std::string source = "category: process_creation";
  const Activity configure = ScriptRun("/tmp/x/configure");
  EXPECT_EQ(TryOn(configure, source, "Image|startswith: /tmp/"), "no");
  EXPECT_EQ(TryOn(configure, source, "Image: /bin/sh, Script: /tmp/x/configure"), "yes");
}

TEST(Sigma, AuditdRulesSeeProgramsAndChanges) {
  const std::string source = "product: linux, service: auditd";
  Activity run = {.processes = {{.id = 1,
                                 .exe = "/usr/bin/systemctl",
                                 .invoked = "/usr/bin/systemctl",
                                 .argv = {"systemctl", "stop"}}}};
  run.files = {{.path = "/etc/profile"}, {.op = FileEvent::Op::kCreate, .path = "/run/a.pid"}};
  EXPECT_EQ(TryOn(run, source, "type: EXECVE, a0|endswith: systemctl, a1: stop"), "yes");
  EXPECT_EQ(TryOn(run, source, "type: SYSCALL, SYSCALL: execve, comm: systemctl"), "yes");
  EXPECT_EQ(TryOn(run, source, "type: PATH, name: /var/run/a.pid, nametype: CREATE"), "yes");
  EXPECT_EQ(TryOn(run, source, "type: PATH, name: /etc/profile"), "no");
  EXPECT_EQ(TryOn(run, source, "type: TTY"), "the record type TTY is not recorded");
  EXPECT_EQ(TryOn(run, source, "type|contains: TTY"), "the record type TTY is not recorded");
  EXPECT_EQ(TryOn(run, source, "type|startswith: EXEC"), "yes");
  EXPECT_EQ(TryOn(run, source, "SYSCALL: sysinfo"), "the system call sysinfo is not recorded");
  EXPECT_EQ(TryOn(run, source, "key: watch"), "the field key is not recorded");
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
