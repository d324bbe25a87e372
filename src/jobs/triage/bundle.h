#pragma once
#include "base/files.h"
#include "jobs/triage/options.h"

// A bundle is a folder with all the inputs of a triage, which runs anywhere and needs no registry.
// The evidence has one, and `triage fetch --out` writes one.
namespace blastcell::triage {

inline constexpr char kBundleFolder[] = "inputs";  // In the evidence.
inline constexpr char kBundleFile[] = ".bundle";   // A Bundle.

// Evidence is downloaded without modes or empty folders.
struct Bundle {
  Options options;  // Without `allow`, which only the user's own words give.
  std::vector<std::string> executables;
  std::vector<std::string> folders;
};
BOOST_DESCRIBE_STRUCT(Bundle, (), (options, executables, folders))

// Links or copies a job's inputs into the new folder `target`.
Status WriteBundle(const Options& options, const Path& inputs, const Path& target);
Expected<Bundle> ReadBundle(const Path& folder);
std::string RerunCommand(const Options& options);

}  // namespace blastcell::triage
