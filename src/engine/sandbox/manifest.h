#pragma once
#include <functional>

#include "engine/sandbox/snapshots.h"

// A snapshot as JSON (docs/formats.md): what is known of it, and the ids of its layers.
namespace blastcell::sandbox {

Json ManifestOf(const Snapshot& snapshot);

// The manifest may be hostile.
using LayerOpener = std::function<Expected<image::LayerPtr>(const std::string& id)>;
Expected<std::shared_ptr<Snapshot>> SnapshotFrom(const Json& manifest, const LayerOpener& open);

std::vector<std::string> LayerIdsIn(const Json& manifest);
std::vector<image::LayerPtr> LayersOf(const Snapshot& snapshot);  // In the same order.
std::vector<std::string> FileIdsOf(const Lineage& lineage);

Metadata MetadataFrom(const Json& object);

}  // namespace blastcell::sandbox
