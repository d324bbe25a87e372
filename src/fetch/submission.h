#pragma once
#include "base/files.h"
#include "model/job.h"

// What a server downloads for a client that cannot, such as a browser. It asks only the package
// registries that its own account is set up for, and never a host that the client names.
namespace blastcell::fetch {

// Adds a package to a detonation's inputs, and names the sample after it.
Status AddPackage(const std::string& purl, model::Submission& submission, const Path& inputs,
                  const Path& scratch);
// Adds what a triage's file names in registries, unless the inputs are a bundle that has it.
Status AddTargets(const model::Submission& submission, const Path& inputs, const Path& scratch);

}  // namespace blastcell::fetch
