#pragma once
#include <string_view>

namespace blastcell::api {

// The least that a caller needs. Each role includes those before it.
enum class Role { kAnyone, kRead, kSubmit, kAdmin };

constexpr std::string_view NameOf(Role role) {
  constexpr std::string_view kNames[] = {"anyone", "read", "submit", "admin"};
  return kNames[static_cast<int>(role)];
}

}  // namespace blastcell::api
