#pragma once
#include "jobs/worker_pool.h"
#include "server/cluster/fleet.h"

// Both ends of jobs/worker_pool.h. An offer is a ticket for each other worker. One that takes it is
// an assistant: it asks for the brief, and dials the job's worker once for each task that it can do
// at a time.
namespace blastcell::cluster {

// The open offers of one worker's jobs. Thread-safe.
class Offers {
 public:
  explicit Offers(Fleet& fleet);  // Before `fleet.rpc` listens.

  class JobWorkerPool final : public jobs::WorkerPool {
   public:
    JobWorkerPool(Offers& offers, std::string job, std::function<bool()> cancelled)
        : offers_(offers), job_(std::move(job)), cancelled_(std::move(cancelled)) {}
    std::shared_ptr<void> Distribute(Offer offer) override;
    std::map<std::string, uint64_t> Tally();  // How many tasks each assistant has done.

   private:
    friend class Offers;
    Expected<std::string> Delegate(int socket, const std::string& assistant,
                                   const std::string& task, const Path& folder);

    Offers& offers_;
    const std::string job_;
    const std::function<bool()> cancelled_;
    std::mutex mutex_;
    std::map<std::string, uint64_t> tally_;
  };

 private:
  struct Open;
  Expected<std::shared_ptr<Open>> Find(const std::string& offer);
  Expected<std::string> Brief(const std::string& offer);
  Expected<Fd> Admit(const std::string& offer, const std::string& assistant);

  Fleet& fleet_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Open>> open_;
};

bool IsOfferOpen(Fleet& fleet, const Work& work);

// A worker's side of another's offer.
struct Assistant {
  std::string worker;
  Path scratch;
  std::function<bool()> cancelled;
  // The job's own `assist`.
  std::function<Status(const std::string& brief, const jobs::TaskLoop& task_loop)> assist;
};

// Does the tasks of the offer in `work` until it has no more.
Status Assist(Fleet& fleet, const Work& work, const Assistant& assistant);

}  // namespace blastcell::cluster
