#pragma once
#include "jobs/firmware/boot.h"

namespace blastcell::firmware {

// Boots the tree in `archive`. Until it meets its goal or the timeout is used up, boots it again
// with repairs or another init. Returns the boot that got furthest with the fewest.
Expected<Booted> BootDevice(jobs::Context& context, const Settings& settings,
                            const Processor& processor, const Hints& hints, const Path& archive);

}  // namespace blastcell::firmware
