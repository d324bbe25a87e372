#pragma once
#include "jobs/triage/spec.h"

// The steps that the lab adds to a target. Their tools are in guest/triage/tools.
namespace blastcell::triage {

// In the guest.
inline constexpr char kContainersTool[] = "/usr/bin/python3 -I /var/triage/containers.py";
inline constexpr char kEnterContainer[] = "/var/triage/enter";         // UID GID FOLDER SCRIPT
inline constexpr char kPocEnvironment[] = "/var/triage/poc-env";       // To be read by its shell.
inline constexpr char kAfterPocCopy[] = "/var/triage/after-poc-copy";  // If it is there.

// Installs the version's package, commit or containers.
void AddRelease(const Spec& spec, VersionSpec& version);
// Installs what the PoC requires, on the machine that it runs on.
Status AddRequirements(const Spec& spec, templates::Recipe& machine);
// The same version with a unified diff applied, before its `setup` or build.
Expected<VersionSpec> Patched(const Spec& spec, VersionSpec version, const Path& patch);

}  // namespace blastcell::triage
