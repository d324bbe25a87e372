#pragma once
#include <thread>

#include "base/fd.h"
#include "engine/store/index.h"
#include "jobs/filter.h"
#include "jobs/kind.h"
#include "jobs/record.h"

namespace blastcell::jobs {

// Keeps an index of the jobs' records and reports. Every answer covers all that was stored before
// the call. Thread-safe.
class Finder {
 public:
  static constexpr size_t kMaxSimilar = 50;

  // kTimeout if a later try may work. After any other error, the job is found by its record alone.
  using ReportOpener = std::function<Expected<Fd>(const std::string& job)>;

  Finder(store::Index& index, const Kinds& kinds, ReportOpener open_report)
      : index_(index), kinds_(kinds), open_report_(std::move(open_report)) {}

  // Works ahead of the searches, whenever `has_room` allows.
  void IndexInBackground(std::function<bool()> has_room);

  Expected<std::vector<std::string>> Find(const Filter& filter);  // Ids, the newest first.
  // Other jobs than `id`, whose report this is. The nearest first.
  Expected<std::vector<store::Neighbour>> FindSimilar(const std::string& id,
                                                      const AnyReport& report);
  // Those of `generations` that a stored report names.
  Expected<std::vector<std::string>> InUse(std::vector<std::string> generations);

 private:
  [[nodiscard]] Expected<ReportPtr> ReportOf(const Record& record) const;
  Expected<bool> IndexSome();
  Status CatchUp();

  store::Index& index_;
  const Kinds& kinds_;
  const ReportOpener open_report_;
  std::jthread indexer_;
};

}  // namespace blastcell::jobs
