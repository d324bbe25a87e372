#include "base/elf.h"

#include <elf.h>

#include "tests/unit/support.h"

namespace blastcell {
namespace {

// A shared object for x86-64 with one segment, whose content follows the headers.
std::string ElfWithSegment(uint32_t type, std::string_view content) {
  const Elf64_Ehdr file{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                        .e_type = ET_DYN,
                        .e_machine = EM_X86_64,
                        .e_phoff = sizeof(Elf64_Ehdr),
                        .e_phnum = 1};
  const Elf64_Phdr segment{.p_type = type, .p_offset = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr)};
  return Cat(BytesOf(file), BytesOf(segment), content);
}

TEST(Elf, TellsAProgramFromALibrary) {
  const ElfHeader program = ReadElfHeader(ElfWithSegment(PT_INTERP, "/lib/ld.so")).value();
  EXPECT_EQ(program.Arch(), "x86_64");
  EXPECT_EQ(program.loader, "/lib/ld.so");
  EXPECT_FALSE(program.is_library);
  const Elf64_Dyn needed{.d_tag = DT_NEEDED};
  EXPECT_TRUE(ReadElfHeader(ElfWithSegment(PT_DYNAMIC, BytesOf(needed))).value().is_library);
  const Elf64_Dyn static_pie{.d_tag = DT_FLAGS_1, .d_un = {DF_1_PIE}};
  EXPECT_FALSE(ReadElfHeader(ElfWithSegment(PT_DYNAMIC, BytesOf(static_pie))).value().is_library);
}

TEST(Elf, BelievesTheTypeOverTheFlagForByteOrder) {
  std::string bytes = ELFMAG;
  bytes.resize(sizeof(Elf32_Ehdr));
  bytes[EI_DATA] = ELFDATA2LSB;
  bytes[17] = ET_EXEC;
  bytes[19] = EM_MIPS;
  EXPECT_EQ(ReadElfHeader(bytes).value().Arch(), "mips");
}

TEST(Elf, AFileMayEndAnywhere) {
  const std::string whole = ElfWithSegment(PT_INTERP, "/lib/ld.so");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_EQ(ReadElfHeader(whole.substr(0, size)).has_value(), size >= 45) << size;
  }
}

}  // namespace
}  // namespace blastcell
