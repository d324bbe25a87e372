// From counts to rates and ranges, and the steps of a bisection.
#include <rapidcheck.h>

#include <cmath>

#include "base/text.h"
#include "jobs/triage/judge/bisect.h"
#include "jobs/triage/judge/ranges.h"
#include "jobs/triage/judge/statistics.h"
#include "jobs/triage/judge/version_names.h"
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

TEST(Versions, SortAsTheirEcosystemDoes) {
  for (const auto& [purl, list] : std::initializer_list<std::pair<const char*, const char*>>{
           {"pkg:npm/a", "1.9.0 2.0.0-0 2.0.0-canary.2 2.0.0-canary.10 2.0.0-zeta 2.0.0 2.0.1"},
           {"pkg:maven/a/b",
            "2.0-beta9 2.0.0-M1 2.0.0-RC1 2.0-SNAPSHOT 2.0.0.RELEASE 2.0.0.SP1 2.0.1"},
           {"pkg:deb/debian/a",
            "1.0~rc1-1 1.0-1 1.0-1+deb12u1 1.0-2 1.0a-1 1.0+dfsg-1 1.0.1-1 1:0.9-1"},
           {"pkg:pypi/a", "1.9 1.10.dev0 1.10b1 1.10 1.10.post1 main"},
           {"", "1.9 2.0.0-canary.1 2.0.0-M1 2.0.0 master"}}) {
    const std::vector<std::string> sorted = Split(list, ' ');
    std::vector<std::string> versions(sorted.rbegin(), sorted.rend());
    SortVersions(versions, purl);
    EXPECT_EQ(versions, sorted);
  }
  std::vector<std::string> hashes = {"9120345", "e291c45", "1234567"};
  SortVersions(hashes);
  EXPECT_EQ(hashes[0], "9120345");
}

TEST(Versions, AShortHashIsInItsFullOne) {
  EXPECT_TRUE(Mentions("17c5038aa0b1c2d3e4f5a6b7c8d9e0f1a2b3c4d5", "17c5038"));
  EXPECT_TRUE(Mentions("v1.2-3-g17c5038", "17c5038aa0b1"));
  EXPECT_FALSE(Mentions("a17c5038aa0b1", "17c5038"));
  EXPECT_TRUE(Mentions("1.0.0", "1.0"));
  EXPECT_FALSE(Mentions("2.0.0-canary.1", "2.0.0"));
}

TEST(Versions, AreMentionedOnlyAsAWhole) {
  for (const char* said : {"3.1.2", "Jinja v3.1.2.", "3.1.2-1+deb12u1"})
    EXPECT_TRUE(Mentions(said, "3.1.2")) << said;
  for (const char* said : {"", "3.1.20", "13.1.2", "3.1.2.1", "1.3.1.2", "3.1.2rc1"})
    EXPECT_FALSE(Mentions(said, "3.1.2")) << said;
}

// One letter a version, numbered from 0: hit, clean or inconclusive.
std::string RangesOf(std::string_view results) {
  std::vector<VersionResult> probes;
  for (const char c : results) {
    probes.push_back({Cat(probes.size()), c == 'H'   ? Result::kReproduced
                                          : c == 'c' ? Result::kNotReproduced
                                                     : Result::kInconclusive});
  }
  std::string text;
  for (const Range& range : FindRanges(probes)) {
    text += Cat("(", range.after.value_or(""), ")", range.introduced, "-", range.fixed.value_or(""),
                "?", Join(range.unknown, ","), " ");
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
std::vector<VersionResult> Bisected(size_t count, size_t from, size_t to, uint64_t period,
                                    uint64_t attempts) {
  std::vector<VersionResult> probes(count);
  for (size_t i = 0; i < count; ++i) probes[i].version = Cat(i);
  while (const auto step = Bisect(probes, attempts)) {
    VersionResult& probe = probes.at(step->index);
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
    RC_ASSERT(ranges[0].fixed.value_or("") == (to < count ? Cat(to) : ""));
    for (const size_t side : {from - 1, from, to - 1, to})
      RC_ASSERT((side >= count || probes[side].attempts >= 20));
  }));
}

TEST(Bisect, TestsFewVersionsButEachCleanOneOftenEnoughForTheRate) {
  int tested = 0;
  for (const VersionResult& probe : Bisected(64, 0, 37, 20, 20)) {
    tested += probe.result ? 1 : 0;
    EXPECT_TRUE(probe.result != Result::kNotReproduced || probe.attempts >= 90);
  }
  EXPECT_LE(tested, 8);
}

}  // namespace
}  // namespace blastcell::triage
