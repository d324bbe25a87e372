#pragma once
#include <set>
#include <vector>

#include "cli/mcp/tool.h"
#include "cli/session.h"

// No tool has an argument that lets a guest reach a real host.
namespace blastcell::cli::mcp {

// They read no file outside `root`, which is canonical.
std::vector<Tool> SubmittingTools(Session& session, const Path& root);
std::vector<Tool> ReadingTools(Session& session);
// They use only the sandboxes that they have made, which are in `own`. Another may have egress.
std::vector<Tool> SandboxTools(Session& session, std::set<std::string>& own);

}  // namespace blastcell::cli::mcp
