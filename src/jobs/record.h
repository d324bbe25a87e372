#pragma once
#include "base/expected.h"
#include "jobs/branch_request.h"
#include "model/job.h"
#include "model/progress.h"

namespace blastcell::jobs {

using model::JobState;

// A job as it is stored: what the API shows, and what only runners need.
struct Record : model::Job {
  static constexpr char kKind[] = "job";

  std::optional<std::vector<model::ProgressEvent>> events;  // Those whose lines are in `log`.
  // The groups that want a job under way: the one that submitted it, and each that was given it in
  // place of a run.
  std::optional<std::vector<std::string>> claims;
  std::optional<std::string> run_key;  // These two are for reuse (jobs/reuse.h).
  std::optional<std::string> lab;
  std::optional<int64_t> wall_lead;               // Of the wall clock over the steady one.
  std::optional<std::vector<std::string>> terms;  // To search by.
  std::optional<std::vector<BranchRequest>> branch_requests;  // To its present run.

  [[nodiscard]] bool HasTerm(const std::string& term) const;  // Or has it as its `sha256`.

  void MarkStarted();
  void MarkEnded(JobState end);
  void MarkFailed(const Error& failure);
  // On the clock of base/steady_clock.h.
  [[nodiscard]] std::optional<int64_t> SteadyEnd() const;

  void SetLog(std::vector<model::ProgressEvent> last);
  [[nodiscard]] std::vector<model::ProgressEvent> StoredEvents() const;

  void AddClaim(const std::string& by);
  // Whether the job is under way, that group's, and that owner's. An empty owner is anyone.
  [[nodiscard]] bool IsClaimed(const std::string& by, const std::string& of_owner) const;
  bool DropClaim(const std::string& by);  // Returns whether it was the last.

  [[nodiscard]] codec::Any StoredOptions() const { return options.value_or(codec::Any{"{}"}); }
};
BOOST_DESCRIBE_STRUCT(Record, (model::Job),
                      (events, claims, run_key, lab, wall_lead, terms, branch_requests))

}  // namespace blastcell::jobs

extern template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::jobs::Record>();
