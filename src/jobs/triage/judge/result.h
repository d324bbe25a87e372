#pragma once
#include "codec/describe.h"

namespace blastcell::triage {

enum class Result { kReproduced, kNotReproduced, kInconclusive };
BOOST_DESCRIBE_ENUM(Result, kReproduced, kNotReproduced, kInconclusive)

// What is concluded of one version.
struct VersionResult {
  std::string version;
  std::optional<Result> result;  // None while it is untested.
  uint64_t attempts = 0;         // In the series that the result rests on, as is the next.
  uint64_t hits = 0;
  bool closed = false;  // No further attempt can be made.
  std::string doubt;    // Why it is inconclusive.
};

}  // namespace blastcell::triage
