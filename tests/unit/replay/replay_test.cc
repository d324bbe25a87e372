#include "jobs/replay/replay.h"

#include <algorithm>

#include "base/json.h"
#include "jobs/known_options.h"
#include "jobs/replay/facts.h"
#include "tests/unit/support.h"

namespace blastcell::replay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// The facts that `report` gains when the value at `pointer` is replaced.
std::vector<std::string> NewFacts(const char* report, const char* pointer, const Json& value) {
  const Json before = Must(ParseJson(report));
  Json after = before;
  after[Json::json_pointer(pointer)] = value;
  std::vector<std::string> added;
  std::ranges::set_difference(Must(FactsOf(after)), Must(FactsOf(before)),
                              std::back_inserter(added));
  return added;
}

TEST(Facts, CoverTheReportsWithinADetonation) {
  constexpr char kReport[] = R"({"schema": "blastcell/detonation/1", "members": [{
    "sample": {"path": "a.sh"}, "run": {"stdout": "x", "duration_ms": 1},
    "branches": [{"branch": {"name": "offline"}, "verdict": "no_findings"}],
    "first_run": {"network": {"dns": [{"name": "a.example"}]}}}],
    "not_run": [{"path": "b.exe"}]})";
  EXPECT_THAT(NewFacts(kReport, "/members/0/run/stdout", "y"),
              ElementsAre("member a.sh: run: stdout=y"));
  EXPECT_THAT(NewFacts(kReport, "/members/0/branches/0/verdict", "malicious"),
              ElementsAre("member a.sh: branch offline: verdict=malicious"));
  EXPECT_THAT(NewFacts(kReport, "/members/0/first_run/network/dns/0/name", "b.example"),
              ElementsAre("member a.sh: first run: network.dns: name=b.example"));
  EXPECT_THAT(NewFacts(kReport, "/not_run/0/path", "c.exe"), ElementsAre("not_run: path=c.exe"));
  EXPECT_THAT(NewFacts(kReport, "/members/0/run/duration_ms", 2), IsEmpty());
}

TEST(Facts, CoverBothSidesOfADiffAndItsChanges) {
  constexpr char kReport[] = R"({"schema": "blastcell/firmware/1", "action": "diff",
    "a": {"components": [{"name": "busybox", "version": "1"}]},
    "b": {"cases": [{"name": "ping", "result": "passed"}]},
    "diff": {"files": [{"name": "/bin/sh", "change": "added"}]}})";
  EXPECT_THAT(NewFacts(kReport, "/a/components/0/version", "2"),
              ElementsAre("a: components: name=busybox version=2"));
  EXPECT_THAT(NewFacts(kReport, "/b/cases/0/result", "crashed"),
              ElementsAre("b: cases: name=ping result=crashed"));
  EXPECT_THAT(NewFacts(kReport, "/diff/files/0/change", "removed"),
              ElementsAre("diff of files: change=removed name=/bin/sh"));
}

TEST(Facts, TieACrashToItsVersion) {
  constexpr char kReport[] = R"({"schema": "blastcell/triage/1", "versions": [
    {"version": "1", "crashes": [{"signature": "SIGSEGV"}]}, {"version": "2", "crashes": []}]})";
  EXPECT_THAT(NewFacts(kReport, "/versions/1/crashes/0/signature", "SIGSEGV"),
              ElementsAre("version 2: crashes: signature=SIGSEGV"));
}

TEST(Facts, AnUnknownShapeIsAnError) {
  EXPECT_THAT(ErrorOf(FactsOf({{"schema", "blastcell/firmware/1"}, {"action", "fuzz"}})),
              HasSubstr("no way to compare a report of the shape 'blastcell/firmware/1 fuzz'"));
  EXPECT_THAT(ErrorOf(FactsOf({{"schema", "blastcell/triage/2"}})), HasSubstr("no way to compare"));
}

TEST(Replay, LeavesOutTheStrayOptionsOfAStoredJob) {
  const Json job = Must(ParseJson(R"({"id": "job_1", "kind": "triage",
    "options": {"file": "t.toml", "attemps": 500, "bisect": "yes", "attempts": 3}})"));
  const Json options = Must(OptionsFor(job, {{"schema", "blastcell/triage/1"}}));
  EXPECT_EQ(Dump(options["options"]), R"({"file":"t.toml","attempts":3})");
  EXPECT_EQ(ErrorOf(jobs::CheckOptions("replay", options)), "(no error)");
}

}  // namespace
}  // namespace blastcell::replay
