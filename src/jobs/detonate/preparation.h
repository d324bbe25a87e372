#pragma once
#include "jobs/detonate/detonation.h"

// Guests in which the lab has set things up for a sample, without running any of its code.
namespace blastcell::detonate {

// What guest/drivers/prepare.py prints.
struct Plan {
  std::string name;
  std::string version;
  std::vector<Phase> phases;
  std::vector<NotRun> not_run;
  bool looks_for_ci = false;
};
BOOST_DESCRIBE_STRUCT(Plan, (), (name, version, phases, not_run, looks_for_ci))

bool HasPhases(const Identity& identity);
// Unpacks the sample and its dependencies, and sets `guest` to the result.
Expected<Plan> PreparePhases(const RunSetup& setup, sandbox::SnapshotPtr& guest);
// A guest with the musl or uClibc that the sample is linked to. Null if it needs none, or if the
// lab has no compiler for its processor.
Expected<sandbox::SnapshotPtr> PrepareCLibrary(const RunSetup& setup);
// A guest with what a Debian package depends on. Null if its template has all of that.
Expected<sandbox::SnapshotPtr> PrepareDependencies(const RunSetup& setup);

}  // namespace blastcell::detonate
