#include "jobs/detonate/comparison.h"

#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

TEST(Comparison, CoversTheReportsWithinADetonation) {
  Report archive;
  archive.not_run.emplace().emplace_back().path = "b.exe";
  Report& member = archive.members.emplace().emplace_back();
  member.sample.path = "a.sh";
  member.run.stdout_ = "y";
  member.branches.emplace().emplace_back().branch.emplace().name = "offline";
  member.first_run.emplace().run.stdout_ = "x";
  report::Comparable facts;
  AddComparable(archive, facts);
  for (const char* start :
       {"member a.sh: run: stdout=y", "member a.sh: branch offline: status=complete",
        "member a.sh: first run: run: stdout=x", "not_run: path=b.exe"}) {
    EXPECT_THAT(facts.Sorted(), testing::Contains(testing::StartsWith(start)));
  }
  EXPECT_THAT(facts.Sorted(), testing::Not(testing::Contains(HasSubstr("duration"))));
}

}  // namespace
}  // namespace blastcell::detonate
