#include "server/http/url.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace blastcell::http {

std::string Escape(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    if (std::isalnum(static_cast<unsigned char>(c)) || c == '-' || c == '_' || c == '.') {
      text += c;
    } else {
      text += "%" + Hex({&c, 1});
    }
  }
  return text;
}

std::string Unescape(std::string_view text) {
  const auto is_digit = [&](size_t at) {
    return at < text.size() && std::isxdigit(static_cast<unsigned char>(text[at]));
  };
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && is_digit(at + 1) && is_digit(at + 2)) {
      bytes += static_cast<char>(*ParseInteger(text.substr(at + 1, 2), 16));
      at += 2;
    } else {
      bytes += text[at];
    }
  }
  return bytes;
}

Query ParseQuery(std::string_view text) {
  Query query;
  for (std::string& pair : Split(text, '&')) {
    if (pair.empty()) continue;
    std::ranges::replace(pair, '+', ' ');
    const size_t equals = std::min(pair.find('='), pair.size());
    query.emplace_back(Unescape(pair.substr(0, equals)),
                       Unescape(pair.substr(std::min(equals + 1, pair.size()))));
  }
  return query;
}

std::string WithQuery(std::string path, const Query& query) {
  char separator = '?';
  for (const auto& [name, value] : query) {
    path += Cat(std::exchange(separator, '&'), Escape(name), "=", Escape(value));
  }
  return path;
}

}  // namespace blastcell::http
