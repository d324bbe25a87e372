// Each folder in tests/fixtures/golden/firmware holds files that an earlier release wrote.
#include <algorithm>

#include "codec/json.h"
#include "jobs/firmware/job.h"
#include "jobs/firmware/judge/boot.h"
#include "jobs/firmware/judge/diff.h"
#include "jobs/firmware/output/junit.h"
#include "jobs/firmware/output/sbom.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace {

struct Golden {
  Path folder;
  std::string text;
  Report report;
};

std::vector<Golden> GoldenReports() {
  std::vector<Golden> all;
  for (const auto& folder : std::filesystem::directory_iterator(Fixtures() / "golden/firmware")) {
    const std::string text = Must(ReadFile(folder.path() / "report.json"));
    all.push_back({folder, text, Must(codec::Decode<Report>(text, folder.path().filename()))});
  }
  EXPECT_FALSE(all.empty());
  return all;
}

// The order of an object's members does not count.
nlohmann::json Unordered(const std::string& text) { return nlohmann::json::parse(text); }

// A report keeps no observations, so this rebuilds the last one from what else it says.
Observation LastObservationIn(const Report& report, const Boot& boot) {
  const auto answered = [](const Service& one) {
    return one.lan == Reach::kOpen || one.wan == Reach::kOpen || !one.needs.empty();
  };
  return {.init_runs = boot.seconds > 0,  // The first time is taken when init is seen.
          .has_lan = !boot.lan.value_or("").empty(),
          .has_own_wan =
              std::ranges::count(ItemsOf(boot.interventions), "uplink", &Intervention::id) == 0,
          .port_answered = std::ranges::any_of(ItemsOf(report.services), answered)};
}

void ExpectSameStage(const Report& report) {
  if (report.a) ExpectSameStage(*report.a);
  if (report.b) ExpectSameStage(*report.b);
  if (!report.boot || report.boot->reached == Stage::kNone) return;
  EXPECT_EQ(JudgeStage({LastObservationIn(report, *report.boot)}).stage, report.boot->reached);
}

TEST(GoldenReports, AreWrittenAsTheyWereRead) {
  for (const Golden& golden : GoldenReports()) {
    const auto patch =
        nlohmann::json::diff(Unordered(golden.text), Unordered(codec::Encode(golden.report)));
    EXPECT_EQ(patch.dump(), "[]") << golden.folder;
  }
}

TEST(GoldenReports, ReachTheSameStageWhenJudgedAgain) {
  for (const Golden& golden : GoldenReports()) {
    SCOPED_TRACE(golden.folder);
    ExpectSameStage(golden.report);
  }
}

TEST(GoldenReports, DifferInTheSameWaysWhenComparedAgain) {
  for (const auto& [folder, text, report] : GoldenReports()) {
    const Diff* stored = ValueOf(report.diff);
    if (stored == nullptr) continue;
    Diff again = DiffReports(*report.a, *report.b);
    again.files = DiffFiles(Must(ParseListing(Must(ReadFile(folder / "a/listing.jsonl")))),
                            Must(ParseListing(Must(ReadFile(folder / "b/listing.jsonl")))));
    EXPECT_EQ(codec::Encode(again, 2), codec::Encode(*stored, 2)) << folder;
  }
}

TEST(GoldenReports, GiveTheSameExports) {
  for (auto& [folder, text, report] : GoldenReports()) {
    SCOPED_TRACE(folder);
    if (report.cases) {
      EXPECT_EQ(JUnit(report), Must(ReadFile(folder / kJUnitFile)));
    }
    if (ValueOf(report.rootfs) == nullptr) continue;
    // Today's unpacker supplies it.
    for (Component& one : report.components.emplace(std::vector(ItemsOf(report.components)))) {
      one.purl = Cat("pkg:generic/", one.name, "@", one.version);
    }
    nlohmann::json now = Unordered(Sbom(report));
    const nlohmann::json then = Unordered(Must(ReadFile(folder / kSbomFile)));
    now["metadata"]["tools"] = then["metadata"]["tools"];  // They name the release.
    EXPECT_EQ(now.dump(2), then.dump(2));
  }
}

TEST(GoldenReports, KeepTheirGenerationAndAreFoundByTheirImage) {
  for (const auto& [folder, text, report] : GoldenReports()) {
    SCOPED_TRACE(folder);
    EXPECT_THAT(Job().digest(report).generations,
                testing::Contains(report.environment.generation.value_or("")));
    const Image image = (report.b ? report.b->image : report.image).value_or(Image());
    report::SearchTerms terms;
    Job().search_terms(report, terms);
    EXPECT_THAT(terms.all(), testing::Contains(image.sha256));
    report::Comparable facts;
    Job().compare(report, facts);
    EXPECT_THAT(facts.Sorted(),
                testing::Contains(testing::EndsWith("image: sha256=" + image.sha256)));
    EXPECT_THAT(Job().html(report), HasSubstr(image.name));
  }
}

}  // namespace
}  // namespace blastcell::firmware
