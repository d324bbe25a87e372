#pragma once
#include <string>
#include <vector>

#include "engine/templates/build_context.h"
#include "engine/templates/initrd.h"

// The parts of the `base` template, for whoever boots it from cold.
namespace blastcell::templates {

struct Bootable {
  sandbox::Lineage lineage;  // Snapshots::FilePath gives its kernel and initrd as files.
  image::Image disk;
};

// Downloads what is missing and chooses the lab's platform. The result is ready for Lab::Boot.
Expected<Bootable> PrepareBase(const BuildContext& context, const Progress& progress);

// Chooses the lab's platform, with the kernel of `base` for the boot probe.
Expected<sandbox::Platform> ChoosePlatform(sandbox::Lab& lab, const Progress& progress);

// Adds an initrd of today's agent and `modules` to the lab's files, and returns its id.
Expected<std::string> AddInitrd(const BuildContext& context, const Modules& modules);

// Shell commands, run before the freeze, that bring the usual programs into the page cache.
const std::vector<std::string>& WarmUpCommands();

}  // namespace blastcell::templates
