#pragma once
#include "jobs/guest.h"
#include "jobs/triage/poc.h"

namespace blastcell::triage {

// What all attempts of one triage share. Read-only.
struct SweepContext {
  jobs::Context& job;
  const Spec& spec;
  const Poc& poc;
  network::Settings network;
  jobs::Clock clock;

  // For a VM that carries the report's id, the CVE, the version, the attempt and the PoC's hash.
  [[nodiscard]] jobs::GuestSpec GuestFor(const VersionSpec& version,
                                         const std::string& attempt) const;
};

}  // namespace blastcell::triage
