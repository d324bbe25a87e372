#pragma once
#include <string>
#include <vector>

#include "base/files.h"
#include "protocol/device.h"

namespace blastcell::firmware {

// A --shims file: what the user supplies in place of the missing hardware.
struct Shims {
  std::string init;
  std::vector<device::Pair> nvram;
  std::vector<device::Pair> files;
  std::string sha256;  // Empty if there is no file.
};

// `name` stands for the file in messages. Every mistake is kBadInput.
Expected<Shims> ParseShims(std::string_view text, const std::string& name);

}  // namespace blastcell::firmware
