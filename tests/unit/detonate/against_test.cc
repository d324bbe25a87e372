#include "jobs/detonate/judge/against.h"

#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

Report Release(const std::string& version, model::Severity severity, const std::string& act) {
  Report report{.package = PackageInfo{"a", version}};
  report.sample.name = "a.tgz";
  model::Signature& signature = report.signatures.emplace_back();
  signature.id = "rule";
  signature.severity = severity;
  signature.evidence.push_back({act});
  return report;
}

size_t News(Report report, const Report& earlier) {
  KeepOnlyNews(report, earlier);
  return report.signatures.size();
}

TEST(Against, LeavesOutOnlyTheSameActs) {
  using enum model::Severity;
  const Report earlier = Release("1.0", kMedium, "ran /tmp/tool-1.0");
  EXPECT_EQ(News(Release("1.1", kMedium, "ran /tmp/tool-1.1"), earlier), 0);
  EXPECT_EQ(News(Release("1.1", kMedium, "ran /tmp/other"), earlier), 1);
  EXPECT_EQ(News(Release("1.1", kHigh, "stole"), Release("1.0", kHigh, "stole")), 1);
}

}  // namespace
}  // namespace blastcell::detonate
