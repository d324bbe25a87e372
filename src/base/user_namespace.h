#pragma once
#include <sys/types.h>

#include "base/expected.h"

namespace blastcell {

inline constexpr uid_t kNobody = 65534;  // Also its group.

bool HasCapability(int capability);  // Such as CAP_SYS_ADMIN.
// Whether we are root, and have that user. Root of a rootless container may have no other.
bool CanBecomeNobody();

// Moves a process without threads into a new user namespace, and into the others that `flags` names
// as for unshare(2). It keeps its ids there. With `with_nobody`, which needs CanBecomeNobody, that
// user exists there too.
Status EnterUserNamespace(int flags, bool with_nobody);

}  // namespace blastcell
