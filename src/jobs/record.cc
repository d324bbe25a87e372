#include "jobs/record.h"

#include <algorithm>

#include "base/clock.h"
#include "base/steady_clock.h"
#include "base/text.h"
#include "model/fault_code.h"

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::jobs::Record>();

namespace blastcell::jobs {

bool Record::HasTerm(const std::string& term) const {
  const auto is_same = [wanted = Lower(term)](const std::string& own) {
    return Lower(own) == wanted;
  };
  return sha256 == term || (terms && std::ranges::any_of(*terms, is_same));
}

void Record::MarkStarted() {
  state = JobState::kRunning;
  started_at = FormatTime(WallMillis());
  branch_requests.reset();
}

void Record::MarkEnded(JobState end) {
  state = end;
  finished_at = FormatTime(WallMillis());
  if (const int64_t lead = WallLeadMillis(); lead != 0) wall_lead = lead;
  claims.reset();
  branch_requests.reset();
}

void Record::MarkFailed(const Error& failure) {
  MarkEnded(JobState::kFailed);
  error = failure.message;
  code = model::CodeOf(failure.fault);
}

std::optional<int64_t> Record::SteadyEnd() const {
  const auto wall = ParseTime(finished_at.value_or(""));
  return wall ? std::optional(*wall - wall_lead.value_or(0)) : std::nullopt;
}

void Record::SetLog(std::vector<model::ProgressEvent> last) {
  std::vector<std::string>& lines = log.emplace();
  for (const model::ProgressEvent& event : last) lines.push_back(event.Line());
  events = std::move(last);
}

std::vector<model::ProgressEvent> Record::StoredEvents() const {
  if (events) return *events;
  std::vector<model::ProgressEvent> read;
  if (log) std::ranges::transform(*log, std::back_inserter(read), model::ProgressEvent::FromLine);
  return read;
}

void Record::AddClaim(const std::string& by) {
  constexpr size_t kMaxClaims = 64;
  std::vector<std::string>& all = claims ? *claims : claims.emplace();
  // No group is called "", so nobody drops that claim.
  const std::string claim = all.size() < kMaxClaims ? by : "";
  if (std::ranges::count(all, claim) == 0) all.push_back(claim);
}

bool Record::IsClaimed(const std::string& by, const std::string& of_owner) const {
  return !by.empty() && claims && std::ranges::count(*claims, by) > 0 &&
         (of_owner.empty() || of_owner == owner);
}

bool Record::DropClaim(const std::string& by) {
  if (claims) std::erase(*claims, by);
  return !claims || claims->empty();
}

}  // namespace blastcell::jobs
