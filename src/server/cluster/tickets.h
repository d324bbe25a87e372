#pragma once
#include "base/json.h"
#include "server/cluster/nats.h"

namespace blastcell::cluster {

// The work queue: a JetStream stream with one pull consumer for each lane. A ticket comes again
// until it is done, and may come twice, so the job's record decides who runs it.
class Tickets {
 public:
  static constexpr char kHelpLane[] = "help";
  // In the order in which a worker should try them.
  static std::vector<std::string> Lanes(bool with_kvm);
  static std::string LaneOf(const Json& job);

  struct Ticket {
    Json body;
    std::string receipt;
    int64_t deliveries = 1;
  };

  Tickets(Nats& nats, const Settings& settings) : nats_(nats), settings_(settings) {}
  Status Prepare();

  Status Post(const std::string& lane, const std::string& id, const Json& body);
  Expected<bool> Has(const std::string& lane, const std::string& id);
  // Rings for each new ticket, with its `lane` and the `template` that it is likely to need.
  Expected<Subscription> Bell();
  void Ring(const std::string& lane, const std::string& template_name = "");

  std::optional<Ticket> Pull(const std::string& lane);  // Does not wait. For one thread only.
  void Extend(const Ticket& ticket) { nats_.Publish(ticket.receipt, "+WPI"); }
  void Done(const Ticket& ticket) { nats_.Publish(ticket.receipt, "+ACK"); }
  void PutBack(const Ticket& ticket, Millis delay);

 private:
  Nats& nats_;
  const Settings& settings_;
  std::string inbox_;
  std::optional<Subscription> deliveries_;
  uint64_t pulls_ = 0;
};

}  // namespace blastcell::cluster
