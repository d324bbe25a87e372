#include "engine/vmm/qemu/padded_initrd.h"

#include "tests/unit/support.h"

namespace blastcell::vmm {
namespace {

TEST(PadInitrd, KeepsTheContentAndEndsBelowTheAcpiTables) {
  constexpr size_t kTop = 512 << 20;
  const TempFolder folder = TestFolder();
  for (const size_t size : {1, 4095, 4096, 4097, 0x260ef8}) {
    const std::string content(size, 'x');
    Must(WriteFile(folder.path() / "stored", content));
    const std::string padded =
        Must(ReadFile(Must(PadInitrd(folder.path() / "stored", folder.path()))));
    EXPECT_TRUE(padded.starts_with(content)) << size;
    EXPECT_EQ(padded.find_first_not_of('\0', size), std::string::npos) << size;
    const size_t start = (kTop - 1 - padded.size()) / 4096 * 4096;  // Where QEMU loads it.
    EXPECT_LE(start + padded.size(), kTop - 4096) << size;
  }
}

}  // namespace
}  // namespace blastcell::vmm
