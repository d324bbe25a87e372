#pragma once
#include "server/client/messages/keys.h"

namespace blastcell::api {

inline constexpr char kLocalCaller[] = "(local)";

// Who makes a call: a key's name, "(local)" on the Unix socket or "(console)" after a link. The
// last two are admins, and no key can have their names. Without a key, the name is empty.
struct Caller {
  std::string name;
  Role role = Role::kAnyone;
  std::string key_id;  // Tells its key from a later one of the same name. Empty without a key.
};

}  // namespace blastcell::api
