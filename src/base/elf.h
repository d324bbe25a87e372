#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace blastcell {

// What an ELF file says of itself. Samples damage their headers to stop tools, so only what the
// kernel reads counts.
struct ElfHeader {
  uint16_t type = 0;     // Such as ET_EXEC.
  uint16_t machine = 0;  // Such as EM_MIPS.
  bool big_endian = false;
  bool is_64_bit = false;
  std::string loader;       // The program interpreter that it asks for, if any.
  bool is_library = false;  // A shared object that is not also a program.

  [[nodiscard]] std::string Arch() const;  // Such as "x86_64" or "mipsel"; empty if unknown.
};

bool HasElfMagic(std::string_view bytes);
// Nothing if `bytes` is no ELF file, or ends within its header. They may be hostile.
std::optional<ElfHeader> ReadElfHeader(std::string_view bytes);

}  // namespace blastcell
