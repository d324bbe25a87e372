#include "jobs/detonate/examine/identify.h"

#include <array>

#include "base/elf.h"

namespace blastcell::detonate {
namespace {

using namespace std::string_view_literals;

struct Magic {
  size_t offset;
  std::string_view bytes;
  std::variant<SampleType, const char*> what;  // Or why it is refused.
};

constexpr const char* kMac = "a macOS program";
constexpr auto kMagics = std::to_array<Magic>({
    {0, "!<arch>\ndebian-binary", SampleType::kDeb},
    {0, "PK\3\4", SampleType::kZip},
    {0, "PK\5\6", SampleType::kZip},
    {0, "PK\7\x08", SampleType::kZip},
    {0, "7z\xbc\xaf\x27\x1c", SampleType::k7z},
    {257, "ustar", SampleType::kTar},
    {0, "\x1f\x8b", SampleType::kCompressed},
    {0, "\xfd\x37zXZ\0"sv, SampleType::kCompressed},
    {4, "1AY&SY", SampleType::kCompressed},
    {0, "\x28\xb5\x2f\xfd", SampleType::kCompressed},
    {0, "\xfe\xed\xfa", kMac},
    {1, "\xfa\xed\xfe", kMac},
    {0, "\xca\xfe\xba\xbe\0\0\0\1"sv, kMac},
    {0, "\xca\xfe\xba\xbe\0\0\0\2"sv, kMac},
    {0, "\xca\xfe\xba\xbe\0\0\0\3"sv, kMac},
    {0, "\xca\xfe\xba\xbe", "a macOS program or a Java class"},
    {0, "\xd0\xcf\x11\xe0", "a Windows installer or an Office document"},
    {0, "L\0\0\0\1\x14\2\0"sv, "a Windows shortcut"},
    {0, "%PDF-", "a PDF document"},
    {0, "Rar!\x1a", "a RAR archive (repack it as zip, 7z or tar)"},
    {0, "\xed\xab\xee\xdb", "an RPM package (the guest is Debian)"},
    {0, "dex\n0", "an Android program"},
});

}  // namespace

Identity Identify(std::string_view name, std::string& bytes) {
  const std::string_view view = bytes;
  if (HasElfMagic(view)) return IdentifyElf(view);
  if (view.starts_with("#!")) return IdentifyText(name, bytes);
  for (const Magic& magic : kMagics) {
    if (view.size() > magic.offset && view.substr(magic.offset).starts_with(magic.bytes)) {
      if (const auto* type = std::get_if<SampleType>(&magic.what)) return {.type = *type};
      return {.refusal = std::get<const char*>(magic.what)};
    }
  }
  if (view.starts_with("MZ") && !view.starts_with("MZ=")) return {.refusal = "a Windows program"};
  return IdentifyText(name, bytes);
}

}  // namespace blastcell::detonate
