#include "base/elf.h"

#include <elf.h>

#include "base/cat.h"

namespace blastcell {
namespace {

constexpr size_t kShortestElfFile = 45;  // The kernel pads a shorter header with zeroes.

struct ElfBytes {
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

bool IsMarkedAsProgram(const ElfBytes& elf, uint64_t dynamic) {
  for (uint64_t at = dynamic; elf.Word(at) != DT_NULL; at += 2 * elf.word()) {
    if (elf.Word(at) == DT_FLAGS_1) return (elf.Word(at + elf.word()) & DF_1_PIE) != 0;
  }
  return false;
}

void ReadSegments(const ElfBytes& elf, ElfHeader& header) {
  const uint64_t table = elf.Word(24 + elf.word());
  const uint64_t count = elf.Number(elf.wide ? 56 : 44, 2);
  uint64_t dynamic = 0;
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t segment = table + i * (elf.wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
    const uint64_t offset = elf.Word(segment + elf.word());
    if (offset >= elf.bytes.size()) continue;
    if (elf.Number(segment, 4) == PT_DYNAMIC) dynamic = offset;
    if (elf.Number(segment, 4) == PT_INTERP) {
      const std::string_view text = elf.bytes.substr(offset, 255);
      header.loader = text.substr(0, text.find('\0'));
    }
  }
  header.is_library = header.type == ET_DYN && header.loader.empty() && dynamic != 0 &&
                      !IsMarkedAsProgram(elf, dynamic);
}

}  // namespace

std::string ElfHeader::Arch() const {
  switch (machine) {
    case EM_386:
      return "x86";
    case EM_X86_64:
      return "x86_64";
    case EM_ARM:
      return big_endian ? "armeb" : "arm";
    case EM_AARCH64:
      return "aarch64";
    case EM_MIPS:
      return Cat("mips", is_64_bit ? "64" : "", big_endian ? "" : "el");
    case EM_PPC:
      return "ppc";
    case EM_PPC64:
      return big_endian ? "ppc64" : "ppc64le";
    case EM_RISCV:
      return is_64_bit ? "riscv64" : "riscv32";
    case EM_SH:
      return big_endian ? "" : "sh4";
    case EM_68K:
      return "m68k";
    case EM_SPARC:
    case EM_SPARC32PLUS:
      return "sparc";
    case EM_SPARCV9:
      return "sparc64";
    default:
      return "";
  }
}

bool HasElfMagic(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

std::optional<ElfHeader> ReadElfHeader(std::string_view bytes) {
  if (!HasElfMagic(bytes) || bytes.size() < kShortestElfFile) return std::nullopt;
  // The type is a small number, which tells the byte order better than the flag does.
  ElfBytes elf{.bytes = bytes, .big = bytes[16] == 0 && bytes[17] != 0};
  const auto machine = static_cast<uint16_t>(elf.Number(18, 2));
  elf.wide = machine == EM_X86_64 || (machine != EM_386 && bytes[EI_CLASS] == ELFCLASS64);
  ElfHeader header{.type = static_cast<uint16_t>(elf.Number(16, 2)),
                   .machine = machine,
                   .big_endian = elf.big,
                   .is_64_bit = elf.wide};
  ReadSegments(elf, header);
  return header;
}

}  // namespace blastcell
