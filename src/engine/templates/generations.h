#pragma once
#include <string>

#include "engine/store/store.h"

// What the templates' names stand for now, from their records alone. Nothing is opened or baked.
namespace blastcell::templates {

std::string GenerationOf(store::Store& store, const std::string& name);  // Empty if there is none.

// Whether a template's name still stands for this generation or, if it was baked for one job, for
// the one that it was baked on.
bool IsCurrent(store::Store& store, std::string generation);

}  // namespace blastcell::templates
