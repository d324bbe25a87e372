#pragma once
#include "engine/sandbox/sandbox.h"

namespace blastcell::detonate {

// A sandbox::WarmUp: what every detonation does in its guest, around a script of ours.
Status WarmUpDetonation(sandbox::Sandbox& guest);

}  // namespace blastcell::detonate
