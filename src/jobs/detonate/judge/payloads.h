#pragma once
#include <string>
#include <vector>

#include "model/traffic.h"

namespace blastcell::detonate {

// Bytes that the guest sent to a host: one body, or all its other text of one service.
struct Payload {
  std::string host;  // For DNS, the domain above the names.
  std::string service;
  std::string text;
  std::string body;  // A file of the evidence, in place of `text`.
};

// Leaves out linked guests, and the bodies from before a fork, which the main run has.
std::vector<Payload> PayloadsOf(const model::Traffic& traffic);

}  // namespace blastcell::detonate
