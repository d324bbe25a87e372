#pragma once
#include <string>
#include <string_view>

#include "base/json_fwd.h"

// The members that every report starts with.
namespace blastcell::report {

// `schema` ("blastcell/KIND/1"), `kind`, `status` ("complete"), `problems`, `created_at`, and an
// `environment` that names only this release.
Json NewReport(std::string_view kind);
// Adds the members of Sandbox::Environment(), or any others, to the report's `environment`.
void AddEnvironment(Json& report, const Json& members);

// These record why the report is not complete, once each. A status never gets better.
void MarkIncomplete(Json& report, std::string_view problem);
void MarkFailed(Json& report, std::string_view problem);
bool IsComplete(const Json& report);

void SortBySeverity(Json& findings);  // The worst first, and otherwise as they were.

}  // namespace blastcell::report
