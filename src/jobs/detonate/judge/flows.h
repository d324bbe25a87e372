#pragma once
#include "behaviour/activity.h"
#include "jobs/detonate/judge/decoys.h"
#include "model/traffic.h"

namespace blastcell::detonate {

// A decoy's mark in a payload.
struct Sighting {
  size_t decoy = 0;  // An index.
  std::vector<std::string> encodings;
};

// What a search found in one payload.
struct Sent {
  std::string host;
  std::string service;
  std::vector<Sighting> sightings;
  uint64_t unreadable_bytes = 0;
};

inline constexpr size_t kMaxFlows = 1000;

// Which decoys went where, with the best proof first. At most kMaxFlows.
std::vector<model::Flow> FindFlows(const std::vector<Decoy>& decoys, const std::vector<Sent>& sent,
                                   const behaviour::Activity& activity,
                                   const model::Traffic& traffic);

}  // namespace blastcell::detonate
