#pragma once
#include "behaviour/changes.h"
#include "engine/image/image.h"

namespace blastcell::detonate {

// Compares two states of a guest's disk in a jail, and keeps the content of what changed.
Status AddDiskChanges(behaviour::Changes& changes, const image::Image& before,
                      const image::Image& after, report::EvidenceWriter& evidence);

}  // namespace blastcell::detonate
