#pragma once
#include <string>
#include <vector>

namespace blastcell::firmware {

// A run of an input's bytes between separators. A value follows "=" or ":", and may be empty.
struct Token {
  size_t at = 0;
  size_t size = 0;
  bool is_value = false;
  std::string_view key;  // Of a value: the token before it.
};
std::vector<Token> TokensOf(std::string_view input);

// The dictionary is in the order of the image's files, where a field's name stands close to the
// values that it is compared with. These are at most `reach` places from `word`, the nearest first.
std::vector<std::string> WordsNear(std::string_view word, const std::vector<std::string>& words,
                                   size_t reach);

}  // namespace blastcell::firmware
