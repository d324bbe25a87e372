#include <elf.h>

#include "base/cat.h"
#include "jobs/detonate/examine/identify.h"

// Samples damage their headers to stop tools like this one, so only what the kernel reads counts.
namespace blastcell::detonate {
namespace {

struct ElfFile {
  // Zero past the end of the file.
  [[nodiscard]] uint64_t Number(uint64_t offset, size_t size) const {
    if (offset > bytes.size() || size > bytes.size() - offset) return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i) {
      value = value << 8 | static_cast<uint8_t>(bytes[offset + (big ? i : size - 1 - i)]);
    }
    return value;
  }
  [[nodiscard]] size_t word() const { return wide ? 8 : 4; }
  [[nodiscard]] uint64_t Word(uint64_t offset) const { return Number(offset, word()); }

  std::string_view bytes;
  bool big = false;
  bool wide = false;
};

std::string ArchOf(const ElfFile& elf) {
  switch (elf.Number(18, 2)) {
    case EM_386:
      return "x86";
    case EM_X86_64:
      return "x86_64";
    case EM_ARM:
      return elf.big ? "armeb" : "arm";
    case EM_AARCH64:
      return "aarch64";
    case EM_MIPS:
      return Cat("mips", elf.wide ? "64" : "", elf.big ? "" : "el");
    case EM_PPC:
      return "ppc";
    case EM_PPC64:
      return elf.big ? "ppc64" : "ppc64le";
    case EM_RISCV:
      return elf.wide ? "riscv64" : "riscv32";
    default:
      return "";
  }
}

bool MarkedAsProgram(const ElfFile& elf, uint64_t dynamic) {
  for (uint64_t at = dynamic; elf.Word(at) != DT_NULL; at += 2 * elf.word()) {
    if (elf.Word(at) == DT_FLAGS_1) return (elf.Word(at + elf.word()) & DF_1_PIE) != 0;
  }
  return false;
}

}  // namespace

Identity IdentifyElf(std::string_view bytes) {
  if (bytes.size() < 45) return {.refusal = "an ELF file that ends within its header"};
  ElfFile elf{bytes};
  // The type is a small number, which tells the byte order better than the flag does.
  elf.big = bytes[16] == 0 && bytes[17] != 0;
  const uint64_t machine = elf.Number(18, 2);
  elf.wide = machine == EM_X86_64 || (machine != EM_386 && bytes[EI_CLASS] == ELFCLASS64);
  Identity identity{.type = "elf", .arch = ArchOf(elf)};
  const uint64_t type = elf.Number(16, 2);
  if (type != ET_EXEC && type != ET_DYN) {
    return {.refusal = "an ELF object file, kernel module or core dump, and not a program"};
  }
  if (identity.arch.empty()) {
    return {.refusal =
                Cat("an ELF program for a processor that is not emulated (machine ", machine, ")")};
  }
  const uint64_t table = elf.Word(24 + elf.word());
  const uint64_t count = elf.Number(elf.wide ? 56 : 44, 2);
  uint64_t dynamic = 0;
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t header = table + i * (elf.wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
    const uint64_t offset = elf.Word(header + elf.word());
    if (offset >= bytes.size()) continue;
    if (elf.Number(header, 4) == PT_DYNAMIC) dynamic = offset;
    if (elf.Number(header, 4) == PT_INTERP) {
      const std::string_view text = bytes.substr(offset, 255);
      identity.loader = text.substr(0, text.find('\0'));
    }
  }
  if (type == ET_DYN && identity.loader.empty() && dynamic != 0 && !MarkedAsProgram(elf, dynamic)) {
    identity.type = "shared-object";
  }
  return identity;
}

}  // namespace blastcell::detonate
