#pragma once
#include "server/cluster/nats.h"

namespace blastcell::cluster {

// What a ticket asks for: to run a job, or to do tasks for one that runs elsewhere.
struct Work {
  std::string job;
  std::optional<std::string> template_;  // For running it: the one that it is likely to need.
  std::optional<std::string> offer;      // For tasks: the offer, and the process that made it.
  std::optional<std::string> run;
};
BOOST_DESCRIBE_STRUCT(Work, (), (job, template_, offer, run))

// Tells the workers that a lane has a ticket.
struct TicketNotice {
  std::string lane;
  std::string template_;  // As in Work, or empty.
};
BOOST_DESCRIBE_STRUCT(TicketNotice, (), (lane, template_))

// The work queue: a JetStream stream with one pull consumer for each lane. A ticket comes again
// until it is done, and may come twice, so the job's record decides who runs it.
class Tickets {
 public:
  static constexpr char kHelpLane[] = "help";
  // In the order in which a worker should try them.
  static std::vector<std::string> Lanes(bool with_kvm);
  static std::string LaneOf(int64_t priority, bool require_kvm);

  struct Ticket {
    Work work;
    std::string receipt;
    int64_t deliveries = 1;
  };

  Tickets(Nats& nats, const Settings& settings) : nats_(nats), settings_(settings) {}
  Status Prepare();

  Status Post(const std::string& lane, const std::string& id, const Work& work);
  Expected<bool> Has(const std::string& lane, const std::string& id);
  // A notice is sent for each new ticket, at most once.
  Expected<Subscription> SubscribeToNotices();
  static std::optional<TicketNotice> NextNotice(const Subscription& notices, Millis wait);
  void Notify(const TicketNotice& notice);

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
