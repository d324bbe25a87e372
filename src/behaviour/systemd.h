#pragma once
#include "behaviour/activity.h"

// What the guest's systemd does by itself, and what it does for a sample.
namespace blastcell::behaviour {

// Whether a program that a service starts is a part of the system, as it came with the guest.
bool IsSystemsOwn(const Process& process, const Activity& activity);
// Whether the program asks systemd to do things.
bool IsSystemdClient(const Process& process);
// Whether systemd writes the path only when it is asked to, as to enable a unit or to set a timer.
bool IsUnitPath(std::string_view path);

}  // namespace blastcell::behaviour
