#pragma once
#include <string>
#include <vector>

#include "jobs/firmware/cases.h"
#include "jobs/firmware/shims.h"
#include "jobs/firmware/unpack.h"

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
  bool boots = false;
  int64_t boot_seconds = 300;
  network::Settings network;
  bool trust_ca = false;
  bool nested = false;  // Also without hardware isolation.
  bool syscalls = false;
  std::vector<std::string> program;  // If given, it runs alone, under user-mode emulation.
  Shims shims;
  CaseFile cases;
  int64_t jobs = 0;  // How many cases run at once.
};

// Every mistake is kBadInput.
Expected<Settings> ReadSettings(const Json& options, const Path& inputs);

}  // namespace blastcell::firmware
