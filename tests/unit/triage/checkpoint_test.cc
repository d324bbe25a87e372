#include "jobs/triage/checkpoint.h"

#include "base/hash.h"
#include "codec/codec.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

class CheckpointTest : public testing::Test {
 protected:
  const TempFolder home_ = TestFolder();
  const Checkpoint checkpoint_ = Must(Checkpoint::Open(home_.path(), "key", home_.path() / "own"));
};

VersionEvidence HalfDone() {
  return {.version = "1.0",
          .generation = "gen_a",
          .reported_version = "toy 1.0",
          .cpus = 2,
          .has_service = true,
          .environment = {.vmm = "qemu"},
          .control = ControlRun(),
          .forked = {7, 3, 1, 0, 0, 2, 0, 1, 8},
          .target_absent = TargetAbsent::kNoHit,
          .crashes = {{"SIGSEGV in parse", {"parse"}, 1, 0}},
          .kept_attempts = {{.series = SeriesKind::kRestarted,
                             .attempt = 4,
                             .outcome = Outcome::kCrash,
                             .detail = "SIGSEGV in parse",
                             .duration_ms = 90,
                             .signature = "SIGSEGV in parse",
                             .files = {{.name = "core", .sha256 = Sha256("x"), .size = 1}},
                             .missing = {"strace.log"}}},
          .kept_snapshot = "snap_a",
          .kept_until = 99};
}

TEST_F(CheckpointTest, KeepsAllButWhyTheSweepStopped) {
  VersionEvidence stopped = HalfDone();
  stopped.lab_failure = "the VMM died";
  stopped.ended_on_request = true;
  Must(checkpoint_.Save(stopped));
  EXPECT_EQ(codec::Encode(checkpoint_.Load("1.0")), codec::Encode(HalfDone()));
}

TEST_F(CheckpointTest, AVersionWhoseHitsWereForgedStartsAgain) {
  VersionEvidence forged = HalfDone();
  forged.target_absent = TargetAbsent::kHit;
  Must(checkpoint_.Save(forged));
  EXPECT_EQ(checkpoint_.Load("1.0").forked.attempts, 0U);
}

TEST_F(CheckpointTest, ADamagedOneStartsAgain) {
  Must(WriteFile(checkpoint_.folder() / "1.0.json", R"({"forked": {"attempts": 5, "hit": 5}})"));
  EXPECT_EQ(codec::Encode(checkpoint_.Load("1.0")), codec::Encode(VersionEvidence{"1.0"}));
}

}  // namespace
}  // namespace blastcell::triage
