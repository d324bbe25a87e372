#pragma once
#include <vector>

#include "jobs/folder.h"

// The steps of a job's life that are the same on one host and in a cluster.
namespace blastcell::jobs {

inline constexpr size_t kStoredLines = 50;  // Of its progress, in an ended job's record.
inline constexpr size_t kMaxLineBytes = 1000;

Expected<const Kind*> FindKind(const std::vector<Kind>& kinds, const std::string& name);
// The earlier job that makes this request needless, marked `reused`, or null.
Expected<Json> FindTwin(Runner& runner, const Json& request);
// The record of a queued job, if its kind accepts the request.
Expected<Json> NewRecord(const Kind& kind, const Json& request, const Path& inputs);
void MarkEnded(Json& record, std::string_view state);
void MarkFailed(Json& record, const Error& error);

// Runs the job once, commits the folder's output, and returns the report.
Expected<Json> RunAttempt(const Kind& kind, const Json& record, const Folder& folder,
                          Context& context);

}  // namespace blastcell::jobs
