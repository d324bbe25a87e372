#include "engine/templates/generations.h"

#include "base/text.h"
#include "engine/sandbox/manifest.h"
#include "engine/templates/records.h"

namespace blastcell::templates {

std::string GenerationOf(store::Store& store, const std::string& name) {
  return store::Read<TemplateRecord>(store, Lower(name)).value_or(TemplateRecord()).generation;
}

bool IsCurrent(store::Store& store, std::string generation) {
  constexpr int kMaxSteps = 1000;
  for (int steps = 0; steps < kMaxSteps; ++steps) {
    const auto manifest = store::Read<sandbox::Manifest>(store, generation);
    if (!manifest) return false;
    const std::string current = GenerationOf(store, manifest->template_);
    if (!current.empty()) return current == generation;
    generation = store::Read<StepRecord>(store, generation).value_or(StepRecord()).before;
  }
  return false;
}

}  // namespace blastcell::templates
