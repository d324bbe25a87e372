#pragma once
#include <deque>

#include "jobs/record.h"

namespace blastcell::jobs {

// The latest events of a job that is under way, numbered from its first. Not thread-safe.
class ProgressLog {
 public:
  static constexpr size_t kKept = 1000;
  static constexpr size_t kStored = 50;  // In the record, once the job has ended.

  ProgressLog() = default;
  explicit ProgressLog(const Record& ended);

  // Returns the event as it is kept, which is Bounded.
  const model::ProgressEvent& Add(const model::ProgressEvent& event);
  // Those that are still kept, from number `from` on. Moves `from` past them.
  std::vector<model::ProgressEvent> Read(uint64_t& from) const;
  [[nodiscard]] uint64_t count() const { return first_ + events_.size(); }
  [[nodiscard]] std::optional<std::string> LastLine() const;
  void StoreIn(Record& record) const;

 private:
  std::deque<model::ProgressEvent> events_;
  uint64_t first_ = 0;
};

}  // namespace blastcell::jobs
