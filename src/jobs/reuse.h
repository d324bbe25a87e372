#pragma once
#include <string>
#include <vector>

#include "jobs/runner.h"

// When an earlier job may answer a request in place of a new run.
namespace blastcell::jobs {

// Changes with the programs, rules and settings that this process runs jobs with. It is empty once
// a file of those has changed under the running process, which may then hold some of either.
std::string LabStamp(const sandbox::LabSettings& settings);

// A hash of all in a request that can change its result: the kind, the options, every input's name
// and content, and the user's templates. Empty unless the request has `reuse` or a `fingerprint`,
// which can only tell more requests apart.
Expected<std::string> RunKeyOf(const Kind& kind, const Json& request, const Path& inputs,
                               store::Store& store);

// The earlier job with that key, marked `reused`, or null. It is either the same owner's and under
// way, or it ran to a conclusion by itself, on one of `labs` and on templates that are still
// current.
Expected<Json> FindTwin(Runner& runner, store::Store& store, const Json& request,
                        const std::string& run_key, const std::vector<std::string>& labs);

}  // namespace blastcell::jobs
