#pragma once
#include <vector>

#include "jobs/folder.h"

// The steps of a job's life that are the same on one host and in a cluster.
namespace blastcell::jobs {

inline constexpr size_t kStoredLines = 50;  // Of its progress, in an ended job's record.
inline constexpr size_t kMaxLineBytes = 1000;

Expected<const Kind*> FindKind(const std::vector<Kind>& kinds, const std::string& name);
// The record of a queued job, if its kind accepts the request.
Expected<Json> NewRecord(const Kind& kind, const Json& request, const Path& inputs,
                         const std::string& run_key);
std::string OwnerOf(const Json& record);
void MarkEnded(Json& record, std::string_view state);
void MarkDone(Json& record, const Json& report, const std::vector<Kind>& kinds,
              const sandbox::Lab& lab, Request request);
void MarkFailed(Json& record, const Error& error);

std::optional<int64_t> SteadyEndOf(const Json& record);  // On the clock of base/steady_clock.h.

// A job is wanted by the group that submitted it, and by each that was given it in place of a run.
void AddClaim(Json& record, const std::string& group);
// Whether the job is under way, the group's, and the owner's. An empty `owner` is anyone.
bool IsClaimed(const Json& record, const std::string& group, const std::string& owner);
bool DropClaim(Json& record, const std::string& group);  // Returns whether it was the last.

// Runs the job once, commits the folder's output, and returns the report.
Expected<Json> RunAttempt(const Kind& kind, const Json& record, const Folder& folder,
                          Context& context);

}  // namespace blastcell::jobs
