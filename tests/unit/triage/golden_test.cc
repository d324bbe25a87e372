// Reports that earlier builds wrote, each with its exports: tests/fixtures/golden/triage.
#include "codec/json.h"
#include "jobs/triage/judge/version_names.h"
#include "jobs/triage/make_report.h"
#include "jobs/triage/output/present.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

void ForEachGolden(const std::function<void(const Path& folder, const Report& report)>& check) {
  size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(Fixtures() / "golden/triage")) {
    SCOPED_TRACE(entry.path().filename());
    const std::string text = Must(ReadFile(entry.path() / "report.json"));
    check(entry.path(), Must(codec::Decode<Report>(text, "report")));
    ++count;
  }
  EXPECT_GT(count, 0U);
}

// A report does not count the kinds of miss, so those that it kept stand for the rest.
Series SeriesBehind(const VersionReport& version, SeriesKind kind,
                    const std::optional<Counts>& counts) {
  if (!counts) return {};
  Series series{counts->attempts, counts->hits, counts->crashes_without_control, counts->timeouts};
  const uint64_t rest = series.attempts - series.hits - series.crashes - series.timeouts;
  for (const KeptAttempt& kept : version.evidence) {
    if (kept.series != kind) continue;
    if (kept.outcome == Outcome::kNotStarted) series.not_started = rest;
    if (kept.outcome == Outcome::kMiss && !kept.detail.empty()) series.exceptions = rest;
  }
  return series;
}

VersionEvidence EvidenceBehind(const VersionReport& version) {
  VersionEvidence evidence{
      .version = version.version,
      .reported_version = version.reported_version,
      .forked = SeriesBehind(version, SeriesKind::kForked, version.series.forked),
      .restarted = SeriesBehind(version, SeriesKind::kRestarted, version.series.restarted),
      .target_absent = version.target_absent,
      .kept_attempts = version.evidence};
  if (version.attempts > 0) evidence.control = ControlRun();
  for (const KeptAttempt& kept : version.evidence) {
    if (kept.series != SeriesKind::kControl) continue;
    evidence.control = ControlRun{.outcome = kept.outcome, .detail = kept.detail};
  }
  // With no run to show, the cause is all that the report has.
  if (!evidence.control) evidence.mistake = version.cause.value_or("");
  return evidence;
}

std::vector<VersionEvidence> EvidenceBehind(const Report& report) {
  std::vector<std::string> names = report.untested;
  for (const VersionReport& version : report.versions) names.push_back(version.version);
  SortVersions(names);
  std::vector<VersionEvidence> all;
  for (const std::string& name : names) {
    const auto tested = std::ranges::find(report.versions, name, &VersionReport::version);
    all.push_back(tested != report.versions.end() ? EvidenceBehind(*tested)
                                                  : VersionEvidence{name});
  }
  return all;
}

TEST(Golden, AReportIsWrittenBackAsItWas) {
  ForEachGolden([](const Path& folder, const Report& report) {
    // The order of an object's members means nothing.
    const auto before = nlohmann::json::parse(Must(ReadFile(folder / "report.json")));
    const auto after = nlohmann::json::parse(codec::Encode(report));
    EXPECT_EQ(nlohmann::json::diff(before, after).dump(), "[]");
  });
}

TEST(Golden, ItsExportsAreTheSameToTheByte) {
  ForEachGolden([](const Path& folder, const Report& report) {
    EXPECT_EQ(MarkdownNote(report), Must(ReadFile(folder / "note.md")));
    EXPECT_EQ(OsvDraft(report), Must(ReadFile(folder / "osv.json")));
    EXPECT_EQ(OpenVexDraft(report), Must(ReadFile(folder / "openvex.json")));
  });
}

TEST(Golden, ItsEvidenceIsJudgedAsItWas) {
  ForEachGolden([](const Path&, const Report& before) {
    const std::vector<VersionEvidence> evidence = EvidenceBehind(before);
    const Report after = MakeReport({.versions = std::vector<VersionSpec>(evidence.size())}, {},
                                    evidence, Search::kSweep);
    EXPECT_EQ(codec::Encode(after.ranges), codec::Encode(before.ranges));
    EXPECT_EQ(after.untested, before.untested);
    ASSERT_EQ(after.versions.size(), before.versions.size());
    for (size_t i = 0; i < after.versions.size(); ++i) {
      const VersionReport& now = after.versions[i];
      const VersionReport& then = before.versions[i];
      EXPECT_EQ(codec::Encode<VersionSummary>(now), codec::Encode<VersionSummary>(then));
      EXPECT_EQ(now.interval95, then.interval95);
      EXPECT_EQ(codec::Encode(now.evidence), codec::Encode(then.evidence));
    }
  });
}

}  // namespace
}  // namespace blastcell::triage
