#pragma once
#include <string>

#include "base/files.h"
#include "base/log.h"

namespace blastcell::jobs {

// What guest/firmware/standin/make-PART.sh makes. The C libraries are for detonations.
enum class Part {
  kTools,
  kKernel,
  kSystem,
  kAbi,
  kEmulators,
  kSample,
  kMusl,
  kUclibc,
  kTls,
  kToolbox,
  kUnblob
};

// The folder that holds a part. It is downloaded or compiled on first need, and then stays in
// CacheFolder() for as long as its recipe is the same.
Expected<Path> FetchPart(Part part, const std::string& target, const Progress& progress);

}  // namespace blastcell::jobs
