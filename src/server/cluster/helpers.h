#pragma once
#include "jobs/job.h"
#include "server/cluster/fleet.h"

// Both ends of jobs/worker_pool.h. An offer is a ticket for each other worker. One that takes it
// asks for the brief, and dials the job's worker once for each task that it can do at a time.
namespace blastcell::cluster {

// The open offers of one worker's jobs. Thread-safe.
class Offers {
 public:
  explicit Offers(Fleet& fleet);  // Before the switchboard listens.

  class JobWorkerPool final : public jobs::WorkerPool {
   public:
    JobWorkerPool(Offers& offers, std::string job, std::function<bool()> cancelled)
        : offers_(offers), job_(std::move(job)), cancelled_(std::move(cancelled)) {}
    std::shared_ptr<void> Distribute(Offer offer) override;
    Json Tally();  // The tasks that each helper has done.

   private:
    friend class Offers;
    Expected<std::string> Delegate(int socket, const std::string& helper, const std::string& task,
                                   const Path& folder);

    Offers& offers_;
    const std::string job_;
    const std::function<bool()> cancelled_;
    std::mutex mutex_;
    std::map<std::string, uint64_t> tally_;
  };

 private:
  struct Open;
  Expected<std::shared_ptr<Open>> Find(const Json& request);
  Expected<Json> Brief(const Json& request);
  Expected<Fd> Admit(const Json& request);

  Fleet& fleet_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Open>> open_;
};

// Helps with the offer on `ticket` until it has no more tasks. `context` is of the same job.
Status Assist(Fleet& fleet, const std::string& worker, const Json& ticket, const jobs::Kind& kind,
              jobs::Context& context);

}  // namespace blastcell::cluster
