#pragma once
#include <string>
#include <string_view>

namespace blastcell::api {

// The least that a caller needs. Each role includes those before it.
enum class Role { kAnyone, kRead, kSubmit, kAdmin };

constexpr std::string_view NameOf(Role role) {
  constexpr std::string_view kNames[] = {"anyone", "read", "submit", "admin"};
  return kNames[static_cast<int>(role)];
}

// Who makes a call: a key's name, "(local)" on the Unix socket or "(console)" after a link. The
// last two are admins, and no key can have their names. Without a key, the name is empty.
struct Caller {
  std::string name;
  Role role = Role::kAnyone;
  std::string key_id;  // Tells its key from a later one of the same name. Empty without a key.
};

}  // namespace blastcell::api
