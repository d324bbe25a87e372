#include "jobs/triage/sweep_context.h"

#include <algorithm>

#include "jobs/triage/transcript.h"

namespace blastcell::triage {

jobs::GuestSpec SweepContext::GuestFor(const VersionSpec& version,
                                       const std::string& attempt) const {
  const Millis longest = kMaxStretch * (4 * spec.timeout + spec.settle.value_or(0s));
  jobs::GuestSpec guest{
      .ttl = std::min<Millis>(longest + version.target.ready_timeout + 1h, sandbox::kMaxTtl / 2),
      .network = network,
      .clock = clock,
      .metadata = {{"purpose", "triage"},
                   {"report", spec.id},
                   {"version", version.version},
                   {"attempt", attempt},
                   {"poc_sha256", poc.sha256}}};
  if (!spec.cve.empty()) guest.metadata["cve"] = spec.cve;
  return guest;
}

}  // namespace blastcell::triage
