#pragma once
#include "jobs/guest_options.h"

namespace blastcell::triage {

inline constexpr char kJobName[] = "triage";

inline constexpr int64_t kMaxAttempts = 10'000;

struct Options : jobs::GuestOptions {
  std::string file;
  std::optional<int64_t> attempts;
  bool bisect = false;
  std::optional<std::string> patch;

  static void Annotate(codec::Notes<Options>& notes) {
    notes(&Options::file).Required().About("The name of the triage file among the inputs.");
    notes(&Options::attempts)
        .Range(1, kMaxAttempts)
        .About("For each version, in place of what the file says.");
    notes(&Options::bisect).About("Look for the boundaries instead of testing every version.");
    notes(&Options::patch).About("The name of a unified diff among the inputs, to try as a fix.");
  }
};
BOOST_DESCRIBE_STRUCT(Options, (jobs::GuestOptions), (file, attempts, bisect, patch))

}  // namespace blastcell::triage
