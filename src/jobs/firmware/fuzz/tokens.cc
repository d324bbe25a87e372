#include "jobs/firmware/fuzz/tokens.h"

#include <algorithm>

namespace blastcell::firmware {

std::vector<Token> TokensOf(std::string_view input) {
  constexpr char kSeparators[] = "?&=;,:/ \t\r\n\"'<>[]{}";
  constexpr std::string_view kPadding = " \"'";
  std::vector<Token> tokens;
  std::string_view last;
  for (size_t at = 0, end = 0; at <= input.size(); at = end + 1) {
    end = std::min(input.find_first_of(kSeparators, at), input.size());
    const size_t before = at == 0 ? at : input.find_last_not_of(kPadding, at - 1);
    const bool is_value = before < at && (input[before] == '=' || input[before] == ':');
    const bool is_padding = end < input.size() && kPadding.find(input[end]) != std::string::npos;
    if (end == at && (!is_value || is_padding)) continue;
    tokens.push_back({at, end - at, is_value, is_value ? last : ""});
    last = input.substr(at, end - at);
  }
  return tokens;
}

std::vector<std::string> WordsNear(std::string_view word, const std::vector<std::string>& words,
                                   size_t reach) {
  std::vector<size_t> places;
  for (size_t n = 0; n < words.size(); ++n) {
    if (words[n] == word) places.push_back(n);
  }
  std::vector<std::string> near;
  for (size_t distance = 1; distance <= reach; ++distance) {
    for (const size_t place : places) {
      for (const size_t n : {place + distance, place - distance}) {
        if (n < words.size() && std::ranges::count(near, words[n]) == 0) near.push_back(words[n]);
      }
    }
  }
  return near;
}

}  // namespace blastcell::firmware
