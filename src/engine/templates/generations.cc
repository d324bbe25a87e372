#include "engine/templates/generations.h"

#include "base/json.h"
#include "base/text.h"

namespace blastcell::templates {

std::string GenerationOf(store::Store& store, const std::string& name) {
  return Text(store.Get("template", Lower(name)).value_or(Json()), "generation");
}

bool IsCurrent(store::Store& store, std::string generation) {
  constexpr int kMaxSteps = 1000;
  for (int steps = 0; steps < kMaxSteps; ++steps) {
    const Expected<Json> manifest = store.Get("snapshot", generation);
    if (!manifest) return false;
    const std::string current = GenerationOf(store, Text(*manifest, "template"));
    if (!current.empty()) return current == generation;
    generation = Text(store.Get("template-step", generation).value_or(Json()), "before");
  }
  return false;
}

}  // namespace blastcell::templates
