#include "model/kernel_log.h"

#include "tests/unit/support.h"

namespace blastcell::model {
namespace {

TEST(KernelLog, ThePanicIsTheLastOneShortAndPrintable) {
  EXPECT_EQ(FindKernelPanic("[ 1.0] Kernel panic: a\r\n[ 2.0] Kernel panic: b\r\n[ 2.1] CPU: 0"),
            "Kernel panic: b");
  EXPECT_EQ(FindKernelPanic("Kernel panic" + std::string(5000, 'x')).size(), 200U);
  EXPECT_EQ(FindKernelPanic("Kernel panic \x1b[2J").find('\x1b'), std::string::npos);
  EXPECT_EQ(FindKernelPanic("[ 1.0] toy[9]: segfault at 0\r\n"), "");
}

TEST(KernelLog, TheFaultIsTheFirstOne) {
  const auto fault = FindKernelFault(
      "[ 1.0] ok\r\n[ 2.0] kernel BUG at toy.c:7!\r\n[ 2.1] Kernel panic - not syncing: Fatal\r\n");
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->kind, KernelFaultKind::kBug);
  EXPECT_TRUE(fault->report.starts_with("kernel BUG at toy.c:7!"));
  EXPECT_FALSE(fault->breakpoint);
  EXPECT_FALSE(FindKernelFault("[ 1.0] toy[9]: segfault at 0\r\n"));
}

}  // namespace
}  // namespace blastcell::model
