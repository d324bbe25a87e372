#pragma once
#include "codec/describe.h"

namespace blastcell::triage {

// How an attempt went. A failure of the lab is none of these.
enum class Outcome { kMiss, kHit, kCrash, kTimeout, kNotStarted };
BOOST_DESCRIBE_ENUM(Outcome, kMiss, kHit, kCrash, kTimeout, kNotStarted)

}  // namespace blastcell::triage
