#pragma once
#include "jobs/triage/sweep_context.h"

namespace blastcell::triage {

inline constexpr char kWatch[] = "/var/triage/watch";  // guest/triage/watch, in the guest.

inline constexpr char kHttpStatusTool[] = "/var/triage/http_status.py";
inline constexpr char kLoopbackCapture[] = "/var/triage/loopback.pcap";
inline constexpr char kPeerCapture[] = "/var/triage/peer.pcap";  // For the oracle `http_status`.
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
  std::shared_ptr<sandbox::VmmPool> vmms = std::make_shared<sandbox::VmmPool>();

  // Whether the target has processes of its own that wait for the PoC.
  [[nodiscard]] bool HasService() const;
  [[nodiscard]] Line Health() const;  // May be empty.
  // Whether the guest has a list of the files that the lab has installed as the target.
  [[nodiscard]] bool HasOwnFiles() const;
  // Runs `script` where the PoC runs, and as its user.
  [[nodiscard]] sandbox::Command AsPoc(std::string script, Millis timeout) const;
};

// Adds the package that makes backtraces, to a target that keeps Debian as its root.
templates::Recipe WithBacktraces(templates::Recipe target);
Expected<templates::Recipe> PeerRecipe(const Spec& spec);
// With that package. On `base` it gets two vCPUs, unless the target says otherwise.
Expected<templates::Stage> BakeTarget(const SweepContext& sweep, const VersionSpec& version);

// A PoC that does not build is kBadInput.
Expected<PreparedVersion> PrepareVersion(const SweepContext& sweep, const VersionSpec& version,
                                         templates::Stage stage);

}  // namespace blastcell::triage
