#pragma once
#include <string>

// What makes each restore of a template look like a machine of its own, and one that is in use.
namespace blastcell::guest {

// Gives the root filesystem this UUID, and only then makes its link in /dev/disk/by-uuid. That
// takes Linux 6.0, and a filesystem whose checksums do not depend on its UUID.
void SetVolumeSerial(const std::string& uuid);
// Dates the logins in utmp just after the boot, and the last key on their terminals just before
// now.
void RefreshLogins();

}  // namespace blastcell::guest
