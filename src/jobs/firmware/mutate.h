#pragma once
#include <cstdint>
#include <string>

namespace blastcell::firmware {

// Makes one change to a request, of a kind that upsets small servers. The same seed always makes
// the same change.
std::string Mutate(std::string bytes, uint64_t seed);

}  // namespace blastcell::firmware
