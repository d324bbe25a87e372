#include "base/elf.h"

#include <elf.h>

#include "base/cat.h"
#include "jobs/detonate/examine/identify.h"

namespace blastcell::detonate {

Identity IdentifyElf(std::string_view bytes) {
  const std::optional<ElfHeader> elf = ReadElfHeader(bytes);
  if (!elf) return {.refusal = "an ELF file that ends within its header"};
  if (elf->type != ET_EXEC && elf->type != ET_DYN) {
    return {.refusal = "an ELF object file, kernel module or core dump, and not a program"};
  }
  if (elf->Arch().empty()) {
    return {.refusal = Cat("an ELF program for a processor that is not emulated (machine ",
                           elf->machine, ")")};
  }
  return {.type = elf->is_library ? SampleType::kSharedObject : SampleType::kElf,
          .arch = elf->Arch(),
          .loader = elf->loader};
}

}  // namespace blastcell::detonate
