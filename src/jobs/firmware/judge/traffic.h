#pragma once
#include <functional>

#include "jobs/firmware/judge/judgement.h"
#include "protocol/device.h"

namespace blastcell::firmware {

// What the device was given, which decides what its traffic means.
struct DeviceKnowledge {
  bool trusts_lab = false;             // Whether it has the fake internet's certificate authority.
  std::vector<device::Pair> settings;  // NVRAM values, password hashes, keys and SSIDs.
};

// The recorded body that has this SHA-256, or nothing.
using BodyLookup = std::function<std::string(const std::string& sha256)>;

// Finds TLS that accepted an unknown authority, and identifiers or credentials sent home.
Judgement JudgeTraffic(const model::Traffic& traffic, const DeviceKnowledge& knowledge,
                       const BodyLookup& body_of);

}  // namespace blastcell::firmware
