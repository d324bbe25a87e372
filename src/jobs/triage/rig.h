#pragma once
#include "jobs/clock.h"
#include "jobs/job.h"
#include "jobs/triage/poc.h"

namespace blastcell::triage {

inline constexpr char kWatch[] = "/var/triage/watch";  // guest/triage/watch, in the guest.

// What all attempts of one triage share. Read-only.
struct Setting {
  jobs::Context& context;
  const Spec& spec;
  const Poc& poc;
  network::Settings network;
  jobs::Clock clock;

  [[nodiscard]] bool Cancelled() const { return context.request() == model::Request::kCancel; }
  // For a VM that carries the report's id, the CVE, the version, the attempt and the PoC's hash.
  [[nodiscard]] sandbox::Options OptionsFor(const Case& what, const std::string& attempt) const;
};

// One version, ready for attempts: its generation with the PoC in place and the recorders running.
// These snapshots are never stored.
struct Rig {
  const Setting& setting;
  const Case& what;
  templates::Stage stage;
  sandbox::SnapshotPtr target;
  sandbox::SnapshotPtr peer;  // Null if the PoC runs beside the target.

  // Whether the target has processes of its own that wait for the PoC.
  [[nodiscard]] bool HasService() const;
  [[nodiscard]] Line Health() const;  // May be empty.
};

// Adds the package that makes backtraces, to a target that keeps Debian as its root.
templates::Recipe WithBacktraces(templates::Recipe target);
// With that package, and with two vCPUs unless the target says otherwise.
Expected<templates::Stage> BakeTarget(const Setting& setting, const Case& what);

// A PoC that does not build is kBadInput.
Expected<Rig> Arm(const Setting& setting, const Case& what, templates::Stage stage);

}  // namespace blastcell::triage
