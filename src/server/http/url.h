#pragma once
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace blastcell::http {

using Query = std::vector<std::pair<std::string, std::string>>;

// Any bytes, as one path segment or query value.
std::string Escape(std::string_view bytes);
std::string Unescape(std::string_view text);  // A stray % stands for itself.
Query ParseQuery(std::string_view text);      // Form-encoded: + is a space.
std::string WithQuery(std::string path, const Query& query);

}  // namespace blastcell::http
