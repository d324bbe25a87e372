#pragma once
#include <optional>
#include <thread>

#include "base/fd.h"
#include "engine/store/index.h"

namespace blastcell::jobs {

// Which jobs to find. An empty member matches all.
struct Filter {
  std::string kind;
  std::string state;
  std::string verdict;
  std::vector<std::string> meta;  // Each is KEY=VALUE, or KEY.
  // A part of a name, hash, indicator, rule or technique, or a whole status or outcome.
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

// What a job is found by. `report` is null if it has none.
store::Entry EntryOf(const Json& record, const Json& report);

// Keeps an index of the jobs' records and reports. Every answer covers all that was stored before
// the call. Thread-safe.
class Finder {
 public:
  // kTimeout if a later try may work. After any other error, the job is found by its record alone.
  using ReportOpener = std::function<Expected<Fd>(const std::string& job)>;

  Finder(store::Index& index, ReportOpener open_report)
      : index_(index), open_report_(std::move(open_report)) {}

  // Works ahead of the searches, whenever `has_room` allows.
  void IndexInBackground(std::function<bool()> has_room);

  Expected<std::vector<std::string>> Find(const Filter& filter);  // Ids, the newest first.
  // Those of `generations` that a stored report names.
  Expected<std::vector<std::string>> InUse(std::vector<std::string> generations);

 private:
  Expected<bool> IndexSome();
  Status CatchUp();

  store::Index& index_;
  const ReportOpener open_report_;
  std::jthread indexer_;
};

class Runner;
// Runner::Search, for a runner whose jobs are in `finder`.
Expected<std::vector<Json>> SearchWith(Finder& finder, Runner& runner, const Filter& filter);

}  // namespace blastcell::jobs
