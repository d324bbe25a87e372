#pragma once
#include "base/files.h"
#include "cli/jobs.h"

// What `detonate` is given: files and folders, packages in a registry, lock files and URLs.
namespace blastcell::cli {

struct SampleSource {
  std::string label;
  Path file;
  Path dependencies;             // A folder, if any were fetched.
  std::optional<Error> refusal;  // Why there is no file.
};

// Downloads go to `scratch`. A URL is fetched in a guest, with the network that `flags` allow. A
// lock file counts as one only if it is named itself, and not if it lies in a folder.
Expected<std::vector<SampleSource>> FindSamples(const std::vector<std::string>& words,
                                                const GuestFlags& flags, const Path& scratch);
// Adds it to a job's inputs, below the folder `within`.
Status AddSample(Job& job, const SampleSource& sample, const Path& within);

}  // namespace blastcell::cli
