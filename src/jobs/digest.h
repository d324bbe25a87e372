#pragma once
#include <optional>
#include <string>
#include <vector>

namespace blastcell::jobs {

// The verdict or outcome of a run that settled nothing. Such a job is never reused.
inline constexpr char kInconclusive[] = "inconclusive";

// What lists, reuse and `gc` need to know of a report.
struct Digest {
  std::optional<std::string> verdict;
  // For a report without a verdict: a word for each version, finding or case.
  std::optional<std::vector<std::string>> outcomes;
  std::optional<std::string> sha256;     // Of the main input.
  std::vector<std::string> generations;  // Of every template that it ran on.
  std::vector<std::string> terms;        // By which a later job finds this one.
};

}  // namespace blastcell::jobs
