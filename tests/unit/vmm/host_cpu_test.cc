#include "engine/vmm/host_cpu.h"

#include "tests/unit/support.h"

namespace blastcell::vmm {
namespace {

TEST(HostCpu, ASnapshotNeedsItsModelAndKernelSeries) {
  const std::vector<std::string> ours = {"GenuineIntel", "model=6.85.7", "avx2", "kernel=6.1"};
  EXPECT_TRUE(CheckCpuFeatures(ours, ours));
  EXPECT_TRUE(CheckCpuFeatures({"GenuineIntel", "avx2"}, ours));  // As 0.1.0 stored them.
  EXPECT_EQ(ErrorOf(CheckCpuFeatures({"model=6.85.4"}, ours)),
            "it needs a processor of model 6.85.4, and not 6.85.7");
  EXPECT_EQ(ErrorOf(CheckCpuFeatures({"kernel=6.12"}, ours)),
            "it needs a host with Linux 6.12, and not 6.1");
}

TEST(HostCpu, TheKernelSeriesHasNoPatchLevel) {
  EXPECT_THAT(KernelSeriesFeature(), testing::MatchesRegex("kernel=[0-9]+\\.[0-9]+"));
}

}  // namespace
}  // namespace blastcell::vmm
