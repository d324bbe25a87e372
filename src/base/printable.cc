// The part of base/text.h that spells out bytes.
#include <utf8cpp/utf8/unchecked.h>

#include <algorithm>

#include "base/text.h"

namespace blastcell {
namespace {

template <typename Predicate>
std::string SpellOut(std::string_view bytes, Predicate unwanted) {
  std::string out;
  out.reserve(bytes.size());
  const auto spell = [&](const char& byte) { out += "\\x" + Hex({&byte, 1}); };
  const char* at = bytes.data();
  for (const char* const end = at + bytes.size(); at != end;) {
    for (const char* const invalid = utf8::find_invalid(at, end); at != invalid;) {
      const char* const character = at;
      if (unwanted(utf8::unchecked::next(at))) {
        std::for_each(character, at, spell);
      } else {
        out.append(character, at);
      }
    }
    if (at != end) spell(*at++);
  }
  return out;
}

}  // namespace

std::string ValidUtf8(std::string_view bytes) {
  return SpellOut(bytes, [](char32_t) { return false; });
}

std::string Printable(std::string_view bytes, bool keep_lines) {
  return SpellOut(bytes, [keep_lines](char32_t code) {
    if (code == '\n' || code == '\t') return !keep_lines;
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
  });
}

std::string EscapeHtml(std::string_view bytes) {
  std::string out;
  for (const char c : Printable(bytes, true)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      out += c;
    } else {
      out += Cat("&#", static_cast<int>(c), ";");
    }
  }
  return out;
}

}  // namespace blastcell
