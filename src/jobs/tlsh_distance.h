#pragma once
#include <set>

#include "engine/store/index.h"

namespace blastcell::jobs {

inline constexpr int kMaxTlshDistance = 100;

// How far a TLSH is from the nearest of these. Nothing if that is over kMaxTlshDistance.
store::Index::Distance TlshDistanceTo(const std::set<std::string>& hashes);

}  // namespace blastcell::jobs
