#include "guest/tracer/clock_module.h"

#include <bpf/btf.h>
#include <elf.h>

#include <cstring>
#include <memory>
#include <span>

asm(".pushsection .rodata\n"
    "kClockModule: .incbin \"" CLOCK_MODULE
    "\"\n"
    "kClockModuleEnd:\n"
    ".popsection");
extern "C" const char kClockModule[], kClockModuleEnd[];

namespace blastcell::guest {
namespace {

constexpr size_t kSourceAt = 64;  // Within .data.
constexpr size_t kSourceRoom = 1024;
constexpr int kBestRating = 499;
constexpr uint64_t kContinuousAndPrecise = 0x01 | 0x20;

struct Layout {
  [[nodiscard]] Expected<uint64_t> Offset(std::string_view name) const {
    for (const btf_member& member : std::span(btf_members(type), btf_vlen(type))) {
      if (btf__name_by_offset(types, member.name_off) == name)
        return BTF_MEMBER_BIT_OFFSET(member.offset) / 8;
    }
    return Fail(Fault::kLab, "the kernel's types lack the member ", name);
  }
  const btf* types;
  const btf_type* type;
};

Expected<Layout> LayoutOf(const btf* types, const char* name, size_t room) {
  const int id = btf__find_by_name_kind(types, name, BTF_KIND_STRUCT);
  if (id < 0 || btf__type_by_id(types, id)->size > room)
    return Fail(Fault::kLab, "struct ", name, " does not fit");
  return Layout{types, btf__type_by_id(types, id)};
}

Elf64_Shdr& Section(std::string& image, std::string_view name) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(image.data());
  auto* section = reinterpret_cast<Elf64_Shdr*>(&image[header->e_shoff]);
  const char* names = &image[section[header->e_shstrndx].sh_offset];
  while (names + section->sh_name != name) ++section;
  return *section;
}

}  // namespace

Expected<std::string> MakeClockModule(uint64_t counter, bool removable) {
  const std::unique_ptr<btf, void (*)(btf*)> types(btf__load_vmlinux_btf(), btf__free);
  if (!types) return FailErrno("cannot read the kernel's types");
  std::string image(+kClockModule, +kClockModuleEnd);
  const auto put = [&](uint64_t at, const auto& value) {
    std::memcpy(&image[at], &value, sizeof value);
  };

  Elf64_Shdr& self = Section(image, ".gnu.linkonce.this_module");
  const Layout module = TRY(LayoutOf(types.get(), "module", self.sh_size));
  self.sh_size = module.type->size;
  put(self.sh_offset + TRY(module.Offset("name")), kClockModuleName);
  const uint64_t relocations = Section(image, ".rela.gnu.linkonce.this_module").sh_offset;
  put(relocations, TRY(module.Offset("init")));
  if (removable) {
    put(relocations + sizeof(Elf64_Rela), TRY(module.Offset("exit")));
  } else {
    Section(image, ".rela.gnu.linkonce.this_module").sh_size = sizeof(Elf64_Rela);
  }

  const Layout source = TRY(LayoutOf(types.get(), "clocksource", kSourceRoom));
  const uint64_t data = Section(image, ".data").sh_offset;
  put(data, counter);
  put(data + 8, TRY(source.Offset("read")));
  put(data + 16, TRY(source.Offset("name")));
  put(data + kSourceAt + TRY(source.Offset("mask")), UINT64_MAX);
  put(data + kSourceAt + TRY(source.Offset("rating")), kBestRating);
  put(data + kSourceAt + TRY(source.Offset("flags")), kContinuousAndPrecise);
  return image;
}

}  // namespace blastcell::guest
