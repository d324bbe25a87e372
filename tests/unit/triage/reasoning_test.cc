// From counts to rates, results and ranges.
#include <rapidcheck.h>

#include "base/json.h"
#include "base/text.h"
#include "jobs/triage/present.h"
#include "jobs/triage/report.h"
#include "jobs/triage/statistics.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

TEST(Statistics, TheIntervalIsClopperPearsons) {
  EXPECT_NEAR(Interval95(3, 50).low, 0.012549, 1e-6);
  EXPECT_NEAR(Interval95(3, 50).high, 0.165482, 1e-6);
  EXPECT_NEAR(Interval95(5000, 10000).low, 0.490151, 1e-6);
  for (const int n : {1, 50, 10000}) {
    EXPECT_EQ(Interval95(0, n).low, 0);
    EXPECT_NEAR(Interval95(0, n).high, 1 - std::pow(0.025, 1.0 / n), 1e-9);
    EXPECT_NEAR(Interval95(n, n).low, std::pow(0.025, 1.0 / n), 1e-9);
  }
  EXPECT_EQ(Interval95(0, 0).high, 1);
  EXPECT_EQ(AttemptsToSee(1), 3U);
  EXPECT_EQ(AttemptsToSee(0.06), 75U);
}

TEST(Versions, SortAsReleasesDo) {
  const auto sorted = Split(
      "1.1.1 1.1.1b 1.9 v1.10 2.0~git1 2.0.dev1 2.0a1 2.0-rc1 2.0 2.0-2 2.0.post1 2.0.1 1:0.1",
      ' ');
  std::vector<std::string> versions(sorted.rbegin(), sorted.rend());
  SortVersions(versions);
  EXPECT_EQ(versions, sorted);
  versions = {"9fe21c", "01ab3d"};
  SortVersions(versions);
  EXPECT_EQ(versions[0], "9fe21c");
}

TEST(Versions, AreMentionedOnlyAsAWhole) {
  for (const char* said : {"3.1.2", "Jinja v3.1.2.", "3.1.2-1+deb12u1"})
    EXPECT_TRUE(Mentions(said, "3.1.2")) << said;
  for (const char* said : {"", "3.1.20", "13.1.2", "3.1.2.1", "1.3.1.2", "3.1.2rc1"})
    EXPECT_FALSE(Mentions(said, "3.1.2")) << said;
}

// One letter a version, numbered from 0: hit, clean or inconclusive.
std::string RangesOf(std::string_view results) {
  std::vector<Probe> probes;
  for (const char c : results) {
    probes.push_back({Cat(probes.size()), c == 'H'   ? Result::kReproduced
                                          : c == 'c' ? Result::kNotReproduced
                                                     : Result::kInconclusive});
  }
  std::string text;
  for (const Range& range : FindRanges(probes)) {
    text += Cat("(", range.after, ")", range.introduced, "-", range.fixed, "?",
                Join(range.unknown, ","), " ");
  }
  return text;
}

TEST(Ranges, OneForEachBranchAndEachComeback) {
  EXPECT_EQ(RangesOf("HHcHc"), "()0-2? (2)3-4? ");
  EXPECT_EQ(RangesOf("cHH"), "(0)1-? ");
  EXPECT_EQ(RangesOf("cic"), "");
  EXPECT_EQ(RangesOf("iHic"), "()1-3?0,2 ");
}

// Bisects versions that hit once in `period` attempts from `from` up to `to`.
std::vector<Probe> Bisected(size_t count, size_t from, size_t to, uint64_t period,
                            uint64_t attempts) {
  std::vector<Probe> probes(count);
  for (size_t i = 0; i < count; ++i) probes[i].version = Cat(i);
  while (const auto step = Bisect(probes, attempts)) {
    Probe& probe = probes.at(step->index);
    if (step->attempts <= probe.attempts) throw std::logic_error("no progress");
    probe.attempts = step->attempts;
    probe.hits = step->index >= from && step->index < to ? probe.attempts / period : 0;
    probe.result = probe.hits > 0 ? Result::kReproduced : Result::kNotReproduced;
  }
  return probes;
}

TEST(Bisect, FindsAndConfirmsBothBoundariesOfAnyOneRange) {
  EXPECT_TRUE(rc::check([] {
    const auto count = *rc::gen::inRange<size_t>(1, 60);
    const auto from = *rc::gen::inRange<size_t>(0, count);
    const auto to = *rc::gen::inRange<size_t>(from + 1, count + 1);
    const auto probes = Bisected(count, from, to, *rc::gen::inRange<uint64_t>(1, 20), 20);
    const auto ranges = FindRanges(probes);
    RC_ASSERT(ranges.size() == 1U);
    RC_ASSERT(ranges[0].introduced == Cat(from));
    RC_ASSERT(ranges[0].fixed == (to < count ? Cat(to) : ""));
    for (const size_t side : {from - 1, from, to - 1, to})
      RC_ASSERT((side >= count || probes[side].attempts >= 20));
  }));
}

TEST(Bisect, TestsFewVersionsButEachCleanOneOftenEnoughForTheRate) {
  int tested = 0;
  for (const Probe& probe : Bisected(64, 0, 37, 20, 20)) {
    tested += probe.result != Result::kUntested ? 1 : 0;
    EXPECT_TRUE(probe.result != Result::kNotReproduced || probe.attempts >= 90);
  }
  EXPECT_LE(tested, 8);
}

Findings With(Series forked) { return {.version = "3.2.1", .forked = forked}; }

TEST(Findings, ReadAsOneSentence) {
  EXPECT_EQ(Sentence(With({50, 3, 11})),
            "reproduced in 3 of 50 attempts from a clean snapshot of 3.2.1; 11 more crashed "
            "without control");
  EXPECT_THAT(Sentence(With({50})), HasSubstr("the rate is below 7.2%"));
}

TEST(Findings, NoHitAmidTroubleIsInconclusive) {
  Findings cut = With({7}), mismatch = With({7}), restarted = With({7});
  cut.cut_short = "the VMM died";
  mismatch.version_read = true;
  mismatch.reported_version = "3.2.2";
  restarted.restarted = {.attempts = 5, .crashes = 1};
  for (const Findings& findings :
       {With({.attempts = 9, .crashes = 1}), With({.attempts = 9, .timeouts = 1}),
        With({.attempts = 9, .not_started = 1}), cut, mismatch, restarted}) {
    EXPECT_EQ(findings.AsProbe().result, Result::kInconclusive);
  }
  EXPECT_EQ(With({.attempts = 9, .lab_errors = 2}).AsProbe().result, Result::kNotReproduced);
}

TEST(Present, AGuestsWordsStayText) {
  Findings findings = With({5, 1, 1});
  findings.crashes.push_back({"SIGSEGV in `<script>\x1b[2J\n# x", {}, 1});
  const Json report = MakeReport({.id = "R-1", .cases = {{}}}, {}, {findings}, false);
  EXPECT_EQ(HtmlPage(report).find("<script>"), std::string::npos);
  EXPECT_EQ(TerminalSummary(report).find("\x1b[2J"), std::string::npos);
  EXPECT_THAT(MarkdownNote(report), testing::ContainsRegex("x `SIGSEGV in '<script>[^`\n]*# x`\n"));
}

}  // namespace
}  // namespace blastcell::triage
