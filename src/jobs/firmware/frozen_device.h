#pragma once
#include "jobs/firmware/boot.h"
#include "jobs/firmware/judge/case.h"

namespace blastcell::firmware {

// A booted device after its set-up steps: all that a worker needs in order to send it requests.
struct FrozenDevice {
  std::string snapshot;
  std::string lan_address;
  std::vector<uint16_t> tls_ports;
  std::vector<device::Pair> kept;  // The values that the steps keep, the latest first.
  network::Settings network;
  void Fields(auto& field) { field(snapshot, lan_address, tls_ports, kept, network); }

  static FrozenDevice Of(const Booted& booted, const Settings& settings);  // With no snapshot yet.
  [[nodiscard]] Expected<device::Step> StepOf(const Case& one) const;
};

// Runs the set-up steps on the booted device itself, and adds what they keep to `frozen`. Returns
// which step did not pass, and why, or nothing.
Expected<std::string> SetUp(const Booted& booted, const CaseFile& file, FrozenDevice& frozen);

CaseEvidence EvidenceIn(const device::Answer& answer);

}  // namespace blastcell::firmware
