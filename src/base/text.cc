#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

namespace blastcell {
namespace {

struct Character {
  char32_t code;
  size_t length;  // 0 where the bytes are not UTF-8.
};

Character DecodeUtf8(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || bytes.size() < length) return {};
  char32_t code = lead & (0xff >> (length + 1));
  for (size_t i = 1; i < length; ++i) {
    if ((bytes[i] & 0xc0) != 0x80) return {};
    code = code << 6 | (bytes[i] & 0x3f);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  if (code < kSmallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return {};
  return {code, length};
}

void AppendUtf8(std::string& out, char32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr unsigned kLead[] = {0, 0xc0, 0xe0, 0xf0};
  out += static_cast<char>(kLead[more] | code >> (6 * more));
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

template <typename Predicate>
std::string SpellOut(std::string_view bytes, Predicate unwanted) {
  std::string out;
  out.reserve(bytes.size());
  while (!bytes.empty()) {
    const Character next = DecodeUtf8(bytes);
    const std::string_view part = bytes.substr(0, std::max<size_t>(next.length, 1));
    if (next.length != 0 && !unwanted(next.code)) {
      out += part;
    } else {
      for (const char& byte : part) out += "\\x" + Hex({&byte, 1});
    }
    bytes.remove_prefix(part.size());
  }
  return out;
}

Expected<std::string> FromUtf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  if (bytes.size() % 2 != 0) return Fail(Fault::kBadInput, "the UTF-16 text is cut short");
  std::string out;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >= 0xd800 && code < 0xe000) {
      at += 2;
      if (code >= 0xdc00 || at == bytes.size() || (unit(at) & 0xfc00) != 0xdc00) {
        return Fail(Fault::kBadInput, "the UTF-16 text has a broken character");
      }
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    AppendUtf8(out, code);
  }
  return out;
}

}  // namespace

std::string_view Trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string Lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return out;
}

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (;;) {
    const size_t end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (const std::string& part : parts) {
    if (&part != parts.data()) out += separator;
    out += part;
  }
  return out;
}

uint64_t Occurrences(std::string_view text, std::string_view word) {
  uint64_t count = 0;
  for (size_t at = 0; (at = text.find(word, at)) != text.npos; at += word.size()) ++count;
  return count;
}

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at = 0; (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size())) {
    replaced.append(text.substr(0, at)).append(to);
  }
  return replaced.append(text);
}

std::optional<int64_t> ParseInteger(std::string_view text, int base) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::string Hex(std::string_view bytes) {
  constexpr char kDigits[] = "0123456789abcdef";
  std::string out;
  for (const unsigned char byte : bytes) out += {kDigits[byte >> 4], kDigits[byte & 15]};
  return out;
}

std::string ShellQuote(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(word);
  }
  return Cat("'", Join(Split(word, '\''), "'\\''"), "'");
}

std::vector<char*> CStrings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string FormatSize(uint64_t bytes) {
  if (bytes < 1024) return Cat(bytes, " B");
  auto amount = static_cast<double>(bytes) / 1024;
  const char* unit = "KMGTPE";
  for (; amount >= 1024; amount /= 1024) ++unit;
  char text[32];
  std::snprintf(text, sizeof text, "%.1f %ciB", amount, *unit);
  return text;
}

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

Expected<std::string> NormalizeText(std::string_view bytes) {
  std::string converted;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    converted = TRY(FromUtf16(bytes, bytes[0] == '\xfe'));
    bytes = converted;
  }
  while (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  std::string out;
  out.reserve(bytes.size());
  for (size_t at = 0; at < bytes.size(); ++at) {
    const bool is_return = bytes[at] == '\r';
    out += is_return ? '\n' : bytes[at];
    if (is_return && at + 1 < bytes.size() && bytes[at + 1] == '\n') ++at;
  }
  return out;
}

}  // namespace blastcell
