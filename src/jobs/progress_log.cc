#include "jobs/progress_log.h"

#include <algorithm>

namespace blastcell::jobs {

ProgressLog::ProgressLog(const Record& ended) : first_(ended.log_start.value_or(0)) {
  std::ranges::copy(ended.StoredEvents(), std::back_inserter(events_));
}

const model::ProgressEvent& ProgressLog::Add(const model::ProgressEvent& event) {
  if (events_.size() == kKept) {
    events_.pop_front();
    ++first_;
  }
  return events_.emplace_back(event.Bounded());
}

std::vector<model::ProgressEvent> ProgressLog::Read(uint64_t& from) const {
  std::vector<model::ProgressEvent> read;
  for (from = std::max(from, first_); from < count(); ++from)
    read.push_back(events_[from - first_]);
  return read;
}

std::optional<std::string> ProgressLog::LastLine() const {
  if (events_.empty()) return std::nullopt;
  return events_.back().Line();
}

void ProgressLog::StoreIn(Record& record) const {
  uint64_t from = count() - std::min(events_.size(), kStored);
  record.log_start = from;
  record.SetLog(Read(from));
}

}  // namespace blastcell::jobs
