#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace blastcell::jobs {

// Which jobs to find. An empty member matches all.
struct Filter {
  std::string kind;
  std::string state;
  std::string verdict;
  std::vector<std::string> meta;  // Each is KEY=VALUE, or KEY.
  // Words, each of which is a part of a name, hash, indicator, rule or technique, or a whole kind,
  // state, status or outcome.
  std::string text;
  std::optional<int64_t> since;  // Created at or after,
  std::optional<int64_t> until;  // and before.
  int64_t limit = 100;
  int64_t offset = 0;

  [[nodiscard]] bool MatchesAll() const {
    return kind.empty() && state.empty() && verdict.empty() && meta.empty() && text.empty() &&
           !since && !until;
  }
};

}  // namespace blastcell::jobs
