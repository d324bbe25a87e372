#pragma once
#include <optional>

#include "engine/templates/records.h"
#include "engine/templates/steps.h"

// A template as one file, for a lab with no internet (docs/formats.md).
namespace blastcell::templates {

// A built-in template travels as the downloads that it is baked from, so that the other lab can
// bake it again after any upgrade, and build on it.
Status ExportBuiltIn(const std::string& name, const Sink& sink);
// Any other travels as its snapshot.
Status ExportStage(const BuildContext& context, const TemplateRecord& record, const Stage& stage,
                   const Sink& sink);

struct Arrival {
  std::string name;
  // Makes the generation: boots the disk afresh, as the other lab's back end and certificate
  // authority are not ours. None for a built-in template, whose downloads are now in the cache.
  std::optional<Step> step;
  std::string description;
};

// The file may be hostile. The step borrows the context and the watcher.
Expected<Arrival> ReadExported(const BuildContext& context, const Source& source,
                               const Watcher& watcher);

}  // namespace blastcell::templates
