#pragma once
#include "base/json_fwd.h"
#include "jobs/detonate/changes.h"
#include "jobs/detonate/watch.h"

// The members of a detonation report (schemas/detonation.schema.json).
namespace blastcell::detonate {

// A report with every member in its place, that says nothing yet.
Json EmptyReport();
// Sets `run`, `processes`, `files`, `sockets`, `refusals` and `trace`, and adds problems and notes.
void AddBehaviour(Json& report, const Run& run, const Activity& activity, const Changes& changes);
// Adds the traffic of a second boot, whose entries are marked `after_reboot`.
void AppendNetwork(Json& network, const Json& later);
// Puts the traffic from before a fork in front, marked `before_fork`.
void PrependNetwork(Json& network, const Json& earlier);
void AddNote(Json& report, std::string_view note);

}  // namespace blastcell::detonate
