#include "base/elf.h"

#include <gelf.h>

#include <cstring>
#include <memory>

#include "base/cat.h"
#include "jobs/detonate/examine/identify.h"

namespace blastcell::detonate {
namespace {

using namespace std::string_view_literals;

void AddName(std::vector<std::string>& names, Elf* elf, size_t table, size_t offset) {
  const char* name = elf_strptr(elf, table, offset);
  if (name != nullptr && *name != '\0') names.emplace_back(name, strnlen(name, 80));
}

void AddSection(Elf* elf, Elf_Scn* section, StaticFacts& facts) {
  constexpr int kMaxEntries = 1 << 20;
  GElf_Shdr header;
  if (gelf_getshdr(section, &header) == nullptr) return;
  if (header.sh_type == SHT_DYNSYM) {
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; i < kMaxEntries && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (symbol.st_shndx == SHN_UNDEF) AddName(facts.imports, elf, header.sh_link, symbol.st_name);
    }
  } else if (header.sh_type == SHT_DYNAMIC) {
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Dyn entry;
    for (int i = 0; i < kMaxEntries && gelf_getdyn(data, i, &entry) != nullptr; ++i) {
      if (entry.d_tag == DT_NEEDED) AddName(facts.libraries, elf, header.sh_link, entry.d_un.d_val);
    }
  }
}

bool HasRandomCode(Elf* elf, std::string_view bytes) {
  constexpr size_t kEnough = 4096;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment) != nullptr; ++i) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0 ||
        segment.p_offset > bytes.size()) {
      continue;
    }
    const std::string_view code = bytes.substr(segment.p_offset, segment.p_filesz);
    if (code.size() >= kEnough && LooksRandom(code.substr(code.size() / 4, code.size() / 2)))
      return true;
  }
  return false;
}

}  // namespace

Identity IdentifyElf(std::string_view bytes) {
  using enum SampleType;
  const std::optional<ElfHeader> elf = ReadElfHeader(bytes);
  if (!elf) return {kOther, "an ELF file that ends within its header"};
  if (elf->type == ET_REL && bytes.find(".modinfo\0"sv) != std::string_view::npos) {
    if (elf->machine != EM_X86_64) return {kOther, "a kernel module for another processor"};
    return {.type = kKernelModule, .arch = elf->Arch()};
  }
  if (elf->type != ET_EXEC && elf->type != ET_DYN) {
    return {kOther, "an ELF object file or core dump, and not a program"};
  }
  if (elf->Arch().empty()) {
    return {kOther, Cat("an ELF program for a processor that is not emulated (machine ",
                        elf->machine, ")")};
  }
  const bool is_app_image = bytes.substr(8).starts_with("AI\2");
  return {.type = is_app_image      ? kAppImage
                  : elf->is_library ? kSharedObject
                                    : kElf,
          .arch = elf->Arch(),
          .loader = elf->loader};
}

void AddElfFacts(std::string_view bytes, StaticFacts& facts) {
  if (bytes.substr(0, 1024).find("UPX!") != std::string_view::npos) facts.packer = "UPX";
  std::string copy(bytes);  // libelf changes the byte order in place.
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(copy.data(), copy.size()), elf_end);
  if (!elf) return;
  for (Elf_Scn* at = nullptr; (at = elf_nextscn(elf.get(), at)) != nullptr;) {
    AddSection(elf.get(), at, facts);
  }
  if (facts.packer.empty() && HasRandomCode(elf.get(), bytes)) facts.packer = "unknown";
}

}  // namespace blastcell::detonate
