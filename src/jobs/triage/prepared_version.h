#pragma once
#include "jobs/triage/sweep_context.h"

namespace blastcell::triage {

inline constexpr char kWatch[] = "/var/triage/watch";  // guest/triage/watch, in the guest.

inline constexpr char kSanitizerFolder[] = "/var/triage/sanitizers";

// One version, ready for attempts: its generation with the PoC in place and the recorders running.
// These snapshots are never stored.
struct PreparedVersion {
  const SweepContext& sweep;
  const VersionSpec& version;
  templates::Stage stage;
  sandbox::SnapshotPtr target;
  sandbox::SnapshotPtr peer;  // Null if the PoC runs beside the target.
  // These two are known only where it was prepared.
  std::vector<std::string> packages;  // Those that are the target, and not what it needs.
  TargetParts parts;

  // Whether the target has processes of its own that wait for the PoC.
  [[nodiscard]] bool HasService() const;
  [[nodiscard]] Line Health() const;  // May be empty.
};

// Adds the package that makes backtraces, to a target that keeps Debian as its root.
templates::Recipe WithBacktraces(templates::Recipe target);
// With that package. On `base` it gets two vCPUs, unless the target says otherwise.
Expected<templates::Stage> BakeTarget(const SweepContext& sweep, const VersionSpec& version);

// A PoC that does not build is kBadInput.
Expected<PreparedVersion> PrepareVersion(const SweepContext& sweep, const VersionSpec& version,
                                         templates::Stage stage);

}  // namespace blastcell::triage
