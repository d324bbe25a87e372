#pragma once
#include "engine/templates/recipe.h"
#include "engine/templates/steps.h"

// The steps of a build that change the machine itself, and so end in a cold boot.
namespace blastcell::templates {

// For a guest that a build works in.
sandbox::Options BuildOptions(const Watcher& watcher);
Expected<sandbox::ScopedSandbox> Restore(sandbox::Lab& lab, const Stage& stage,
                                         sandbox::Options options);

// Boots `disk`, warms it, and starts the stage's services.
Expected<Draft> ColdBoot(sandbox::Lab& lab, const sandbox::Lineage& lineage,
                         const image::Image& disk, const Stage& stage, const Watcher& watcher);

// The recipe's kernel, CPUs, memory and disk size.
Expected<Draft> Refit(const BuildContext& context, const Recipe& recipe, const Stage& stage,
                      const Watcher& watcher);

// The recipe's `rootfs` or `image`, as the new root or into a folder.
Expected<Draft> UnpackArchive(sandbox::Lab& lab, const Recipe& recipe, Stage& stage,
                              const Watcher& watcher);

}  // namespace blastcell::templates
