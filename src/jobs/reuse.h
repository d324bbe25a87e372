#pragma once
#include <string>
#include <vector>

#include "base/files.h"
#include "model/job.h"

namespace blastcell::sandbox {
struct LabSettings;
}
namespace blastcell::store {
class Store;
}

// When an earlier job may answer a request in place of a new run.
namespace blastcell::jobs {

struct Kind;
struct Record;

// Changes with the programs, rules and settings that this process runs jobs with. It is empty once
// a file of those has changed under the running process, which may then hold some of either.
std::string LabStamp(const sandbox::LabSettings& settings);

// A hash of all in a submission that can change its result: the kind, the options, every input's
// name and content, and the user's templates. Empty unless it has `reuse` or a `fingerprint`, which
// can only tell more submissions apart.
Expected<std::string> RunKeyOf(const Kind& kind, const model::Submission& submission,
                               const Path& inputs, store::Store& store);

// Whether the job ran to a conclusion by itself, on one of `labs` and on templates that are still
// current.
bool StillHolds(const Kind& kind, const Record& job, store::Store& store,
                const std::vector<std::string>& labs);

}  // namespace blastcell::jobs
