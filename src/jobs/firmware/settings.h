#pragma once
#include <string>
#include <vector>

#include "engine/network/internet.h"
#include "jobs/clock.h"
#include "jobs/firmware/cases.h"
#include "jobs/firmware/fuzz/corpus_file.h"
#include "jobs/firmware/judge/vulnerabilities.h"
#include "jobs/firmware/options.h"
#include "jobs/firmware/shims.h"

namespace blastcell::firmware {

inline constexpr uint64_t kMaxImageBytes = 256 << 20;

// A job's options, with its files read and checked.
struct Settings {
  struct Input {
    std::string name;  // For people.
    Path file;
  };
  Options options;
  std::vector<Input> images;  // Two for a diff, none with a snapshot, and otherwise one.
  bool boots = false;
  jobs::Clock clock;
  network::Settings network;
  Shims shims;
  CaseFile cases;
  std::vector<SavedInput> corpus;
  std::optional<Feed> feed;
  size_t cases_at_once = 1;
};

// Every mistake is kBadInput.
Expected<Feed> ReadFeed(const Path& file);
Expected<Settings> ReadSettings(const Options& options, const Path& inputs);

}  // namespace blastcell::firmware
