#pragma once
#include <vector>

#include "engine/templates/recipe.h"
#include "engine/templates/steps.h"

// Turns a recipe into steps. The steps borrow the context, the recipe and the watcher.
namespace blastcell::templates {

// Boots Debian from nothing. `stamp` stands for all that a server can change about it.
Step BaseStep(const BuildContext& context, const std::string& stamp, const Watcher& watcher);

// From the rarely changed to the often changed: machine, packages, archive, copies, commands, and
// last the service, which is always a step.
Expected<std::vector<Step>> PlanSteps(const BuildContext& context, const Recipe& recipe,
                                      const Stage& parent, const Watcher& watcher);

// Boots a stage's own disk from cold and starts its services.
Step RebootStep(sandbox::Lab& lab, const std::string& why, const Watcher& watcher);

}  // namespace blastcell::templates
