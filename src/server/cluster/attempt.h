#pragma once
#include <deque>

#include "server/cluster/helpers.h"

namespace blastcell::cluster {

// All that a worker's jobs work with.
struct Workshop {
  Fleet& fleet;
  std::string worker;
  sandbox::Lab& lab;
  templates::Catalog& catalog;
  std::vector<jobs::Kind> kinds;
  Offers& offers;
};

// One worker's go at one ticket: a job, or help with another worker's.
class Attempt {
 public:
  Attempt(Workshop& shop, Tickets::Ticket ticket);

  // Makes the job ours by its record. If not, the ticket has been settled. A job whose last try it
  // is asks `make_room`, which returns once nothing else runs here.
  bool Claim(const std::function<void()>& make_room);
  void Run();  // And settles the ticket.

  // Thread-safe.
  [[nodiscard]] const std::string& job() const { return job_; }
  [[nodiscard]] const Tickets::Ticket& ticket() const { return ticket_; }
  [[nodiscard]] bool is_help() const { return ticket_.body.contains("offer"); }
  void Look();       // At the record, for a request to finish or cancel.
  void Surrender();  // Stops it, and leaves it to another worker without blame.

 private:
  Expected<bool> TryClaim(const std::function<void()>& make_room);
  Expected<bool> StillRunsElsewhere(const Records::Entry& entry);
  Expected<bool> TakePlaceInGroup(const Json& record);
  [[nodiscard]] bool Owns(const Json& record) const;
  Expected<Json> Execute(jobs::WorkerPool* workers);
  Status Commit(const Expected<Json>& report, const Json& helpers);
  Status Conclude(const std::function<void(Json& record)>& change);
  void Say(std::string_view line);

  Workshop& shop_;
  Fleet& fleet_;
  const Tickets::Ticket ticket_;
  const std::string job_;
  const std::string id_;
  Json record_;
  LeasePtr place_;
  std::atomic<bool> claimed_ = false;
  std::atomic<bool> surrendered_ = false;
  std::atomic<model::Request> request_ = model::Request::kNone;
  std::mutex mutex_;
  std::deque<std::string> lines_;
};

}  // namespace blastcell::cluster
