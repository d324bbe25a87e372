#include "jobs/detonate/examine/identify.h"

#include <array>

#include "base/elf.h"

namespace blastcell::detonate {
namespace {

using namespace std::string_view_literals;

struct Magic {
  size_t offset;
  std::string_view bytes;
  SampleType type;
  const char* description = "";
  Content content = Content::kActive;
};

using enum SampleType;
constexpr const char* kMac = "a macOS program";
constexpr auto kMagics = std::to_array<Magic>({
    {0, "!<arch>\ndebian-binary", kDeb},
    {0, "\xed\xab\xee\xdb", kRpm},
    {0, "PK\3\4", kZip},
    {0, "PK\5\6", kZip},
    {0, "PK\7\x08", kZip},
    {0, "7z\xbc\xaf\x27\x1c", k7z},
    {257, "ustar", kTar},
    {0, "\x1f\x8b", kCompressed},
    {0, "\xfd\x37zXZ\0"sv, kCompressed},
    {4, "1AY&SY", kCompressed},
    {0, "\x28\xb5\x2f\xfd", kCompressed},
    {0, "Rar!\x1a", kRar},
    {0x8001, "CD001", kIso},
    {0x8001, "BEA01", kIso},
    {0, "\xd0\xcf\x11\xe0", kOffice},
    {0, "\xfe\xed\xfa", kOther, kMac},
    {1, "\xfa\xed\xfe", kOther, kMac},
    {0, "\xca\xfe\xba\xbe\0\0\0\1"sv, kOther, kMac},
    {0, "\xca\xfe\xba\xbe\0\0\0\2"sv, kOther, kMac},
    {0, "\xca\xfe\xba\xbe\0\0\0\3"sv, kOther, kMac},
    {0, "\xca\xfe\xba\xbe", kOther, "a macOS program or a Java class"},
    {0, "L\0\0\0\1\x14\2\0"sv, kOther, "a Windows shortcut"},
    {0, "MSCF", kOther, "a Windows cabinet"},
    {0, "ITSF", kOther, "a Windows help file"},
    {0, "{\\rt", kOther, "an RTF document"},
    {0, "dex\n0", kOther, "an Android program"},
    {0, "\0asm"sv, kOther, "a WebAssembly module"},
    {0, "hsqs", kOther, "a SquashFS image"},
    {0, "\x89PNG\r\n", kOther, "an image", Content::kPassive},
    {0, "\xff\xd8\xff", kOther, "an image", Content::kPassive},
    {0, "GIF8", kOther, "an image", Content::kPassive},
});
constexpr size_t kPdfStart = 1024;  // Readers look so far for the header.

// A web server runs a file as PHP whatever comes before the tag, and a zip is read from its end.
std::optional<Identity> HiddenInImage(std::string_view bytes) {
  constexpr size_t kZipEnd = 22;
  if (bytes.substr(bytes.size() - std::min(bytes.size(), kZipEnd)).starts_with("PK\5\6")) {
    return Identity{kZip};
  }
  if (bytes.find("<?php") == std::string_view::npos) return std::nullopt;
  return Identity{.language = "php", .interpreter = "php"};
}

}  // namespace

Identity Identify(std::string_view name, std::string& bytes) {
  const std::string_view view = bytes;
  if (HasElfMagic(view)) return IdentifyElf(view);
  if (view.starts_with("#!")) return IdentifyText(name, bytes);
  for (const Magic& magic : kMagics) {
    if (view.size() <= magic.offset || !view.substr(magic.offset).starts_with(magic.bytes))
      continue;
    const Identity identity{magic.type, magic.description, magic.content};
    return magic.content == Content::kPassive ? HiddenInImage(view).value_or(identity) : identity;
  }
  if (view.starts_with("MZ") && !view.starts_with("MZ=")) return {kOther, "a Windows program"};
  Identity identity = IdentifyText(name, bytes);
  const bool is_pdf =
      std::string_view(bytes).substr(0, kPdfStart).find("%PDF-") != std::string_view::npos;
  return bytes.starts_with("%PDF-") ||
                 (is_pdf && !IsRunnable(identity.type) && identity.type != kEml)
             ? Identity{kPdf}
             : identity;
}

}  // namespace blastcell::detonate
