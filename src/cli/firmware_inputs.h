#pragma once
#include <string>
#include <vector>

#include "base/files.h"

// What the firmware commands send.
namespace blastcell::cli {

// The images that the paths name, in order. A folder stands for all that is in it and not hidden,
// except that an extracted root is one image, which is packed into `scratch`.
Expected<std::vector<Path>> FindImages(const std::vector<std::string>& paths, const Path& scratch);

// The NVD's files at `path`, reduced to a job's `feed`.
Expected<Path> ReduceFeed(const std::string& path);

}  // namespace blastcell::cli
