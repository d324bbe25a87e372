#pragma once
#include <concepts>
#include <string>
#include <string_view>

namespace blastcell {
namespace detail {
inline void Append(std::string& out, std::string_view part) { out += part; }
template <std::integral T>
void Append(std::string& out, T part) {
  if constexpr (std::same_as<T, char>) {
    out += part;
  } else {
    out += std::to_string(part);
  }
}
template <typename Path>
  requires requires(const Path& path) { path.native(); }
void Append(std::string& out, const Path& part) {
  out += part.native();
}
}  // namespace detail

// Joins strings, characters, integers and paths.
template <typename... Parts>
std::string Cat(const Parts&... parts) {
  std::string out;
  (detail::Append(out, parts), ...);
  return out;
}
}  // namespace blastcell
