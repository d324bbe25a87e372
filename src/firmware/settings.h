#pragma once
#include <string>
#include <vector>

#include "firmware/unpack.h"

namespace blastcell::firmware {

// A job's options and inputs, checked.
struct Settings {
  struct Image {
    std::string name;  // For people.
    Path file;
  };
  std::string action;         // "unpack", "run", "test" or "diff".
  std::vector<Image> images;  // Two for a diff, and otherwise one.
  UnpackLimits limits;
};

// Every mistake is kBadInput.
Expected<Settings> ReadSettings(const Json& options, const Path& inputs);

}  // namespace blastcell::firmware
