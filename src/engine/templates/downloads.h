#pragma once
#include <string>
#include <vector>

#include "engine/templates/cache.h"

// What templates need from Debian, kept in CacheFolder(). Each call returns a folder that only a
// renewal changes, and otherwise needs the network only the first time. Any number of threads and
// processes may ask at once, and a killed one leaves nothing that the next would use.
namespace blastcell::templates {

inline constexpr char kBaseKernel[] = "linux-image-6.12-cloud-amd64";

// A kernel package, as laid out by tools/unpack-kernel.
Expected<Path> DebianKernel(const std::string& package, const Progress& progress,
                            Renew renew = Renew::kNo);
// The disk of `base`, as laid out by tools/make-root.
Expected<Path> BaseRoot(const Progress& progress, Renew renew = Renew::kNo);
// The .deb files that add `packages` to `base`. An unknown package is kBadInput.
Expected<Path> DebianPackages(std::vector<std::string> packages, const Progress& progress,
                              Renew renew = Renew::kNo);

// Two releases with the same stamp find each other's folders in the cache.
Expected<std::string> ToolsStamp();
bool IsPartName(std::string_view name);  // Of such a folder.
// Moves the folders in `folder`, which came from another lab's cache, into ours.
Status AdoptParts(const Path& folder);

}  // namespace blastcell::templates
