#pragma once
#include <algorithm>
#include <string_view>

namespace blastcell::triage {

// Fit for a shell command, a path and a URL as it is: letters, digits, and after the first `more`.
inline bool IsLabel(std::string_view text, size_t longest, std::string_view more) {
  const auto plain = [](unsigned char c) { return c < 128 && isalnum(c) != 0; };
  return !text.empty() && text.size() <= longest && plain(text[0]) &&
         std::ranges::all_of(text, [&](char c) { return plain(c) || more.find(c) != more.npos; });
}

inline bool IsVersionName(std::string_view text) { return IsLabel(text, 64, ".-_+~:"); }

}  // namespace blastcell::triage
