#pragma once
#include "base/files.h"
#include "jobs/detonate/report.h"

// Reports within a report: an archive's members, a package's phases and earlier release, a run's
// branches, the run before an escalation. Each has a folder of its own below the output of the
// report that holds it.
namespace blastcell::detonate {

inline constexpr char kMembersFolder[] = "members";    // With a folder for each member.
inline constexpr char kBranchesFolder[] = "branches";  // The same.
inline constexpr char kPhasesFolder[] = "phases";      // The same.
inline constexpr char kAgainstFolder[] = "against";
inline constexpr char kFirstRunFolder[] = "first-run";

// Judges `part`, and writes its report and exports to `folder` below `output`.
Status PublishPart(Report& part, const std::vector<Doubt>& doubts, const Path& output,
                   const std::string& folder);
// Takes back every `no_findings`, in the report, in its parts and in their files.
Status MarkDisturbed(Report& report, const std::string& problem, const Path& output);
// Whether we wrote this file of the output about a run. In the others a guest chose the bytes.
bool IsReportFile(std::string_view name);

}  // namespace blastcell::detonate
