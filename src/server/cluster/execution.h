#pragma once
#include "jobs/execute.h"
#include "jobs/progress_log.h"
#include "server/cluster/job_records.h"
#include "server/cluster/offers.h"

namespace blastcell::cluster {

// All that a worker's jobs work with.
struct WorkerContext {
  Fleet& fleet;
  std::string name;
  jobs::Facilities facilities;
  jobs::Kinds kinds;
  Offers& offers;
};

// What one worker does about one ticket: it runs a job, or assists with another worker's.
class Execution {
 public:
  Execution(WorkerContext& worker, Tickets::Ticket ticket);

  // Makes the job ours by its record. If not, the ticket has been settled. A job whose last try it
  // is asks `make_room`, which returns once nothing else runs here.
  bool Claim(const std::function<void()>& make_room);
  void Run();  // And settles the ticket.

  // Thread-safe.
  [[nodiscard]] const std::string& job() const { return ticket_.work.job; }
  [[nodiscard]] const Tickets::Ticket& ticket() const { return ticket_; }
  [[nodiscard]] bool assists() const { return ticket_.work.offer.has_value(); }
  void Look();       // At the record, for a request to finish, cancel or branch.
  void Surrender();  // Stops it, and leaves it to another worker without blame.

 private:
  Expected<bool> TryClaim(const std::function<void()>& make_room);
  Expected<bool> StillRunsElsewhere(int64_t written_at);
  Expected<bool> TakePlaceInGroup();
  [[nodiscard]] bool Owns(const std::optional<JobRecord>& record) const;
  [[nodiscard]] bool cancelled() const { return request_ == model::Request::kCancel; }
  Expected<jobs::Context> Prepare(jobs::WorkerPool* workers);
  Status AssistWithJob();
  void RunJob();
  Status Commit(const Expected<jobs::Completion>& completion,
                const std::map<std::string, uint64_t>& tally);
  Status Requeue(const std::string& setback);
  Status Conclude(const std::function<void(JobRecord& record)>& change);
  void Tell(model::ProgressEvent event);

  WorkerContext& worker_;
  Fleet& fleet_;
  const Tickets::Ticket ticket_;
  const std::string id_;
  const jobs::Folder folder_;
  JobRecord record_;
  LeasePtr place_;
  std::atomic<bool> claimed_ = false;
  std::atomic<bool> surrendered_ = false;
  std::atomic<model::Request> request_ = model::Request::kNone;
  std::mutex mutex_;
  jobs::ProgressLog log_;
  std::vector<jobs::BranchRequest> branch_requests_;
};

}  // namespace blastcell::cluster
