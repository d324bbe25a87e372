#pragma once
#include "engine/image/image.h"

namespace blastcell::detonate {

// Sends the reply to `examine diff` (helpers/messages.h). No time stamp is trusted: a file is
// unchanged only if its inode names the same blocks and none was written, or its bytes are equal.
Status SendDiskDiff(const image::Image& before, const image::Image& after);

}  // namespace blastcell::detonate
