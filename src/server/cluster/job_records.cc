#include "server/cluster/job_records.h"

namespace blastcell::cluster {

Status PostTicket(Fleet& fleet, const Json& job) {
  const std::string id = Text(job, "id");
  const std::string wanted = Text(Member(job, "options"), "template");
  return fleet.tickets.Post(Tickets::LaneOf(job), id, {{"job", id}, {"template", wanted}});
}

std::string NewsSubject(const Nats& nats, const std::string& job) {
  return nats.Subject("news." + job);
}

Status PrepareJobLog(Nats& nats) {
  return nats.EnsureStream(kLogStream, {{"max_msgs_per_subject", 1000},
                                        {"max_age", std::chrono::nanoseconds(24h).count()}});
}

std::string LogSubject(const Nats& nats, const std::string& job) {
  return nats.Subject(Cat(kLogStream, ".", job));
}

}  // namespace blastcell::cluster
