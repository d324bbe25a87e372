#pragma once
#include "jobs/triage/bundle.h"
#include "jobs/triage/spec.h"
#include "server/client/transfer.h"

// Gathers what a triage needs: its file, the files that it names, and its downloads.
namespace blastcell::cli {

struct TriageInputs {
  triage::Spec spec;
  std::vector<client::Input> inputs;
};

// `scratch` must outlive the result.
Expected<TriageInputs> GatherTriage(const Path& file, const Path& scratch);
// All that is in a bundle.
Expected<std::vector<client::Input>> InputsOfBundle(const Path& folder,
                                                    const triage::Bundle& bundle,
                                                    const Path& scratch);

}  // namespace blastcell::cli
