#pragma once
#include <cstdint>
#include <optional>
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

// Where a service is: SCHEME://HOST[:PORT][/PATH].
struct BaseUrl {
  std::string scheme;  // In lower case, as the host is.
  std::string host;    // An IPv6 address has no brackets.
  std::optional<uint16_t> port;
  std::string path;  // Still escaped, and with no slash at its end.
};
// Nothing if it is no URL, or has credentials, a query or a fragment.
std::optional<BaseUrl> ParseBaseUrl(std::string_view text);

}  // namespace blastcell::http
