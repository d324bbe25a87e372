#include "server/cluster/job_records.h"

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::cluster::JobRecord>();

namespace blastcell::cluster {

std::string LaneOf(const model::Job& job) {
  return Tickets::LaneOf(job.priority, job.require_kvm.value_or(false));
}

Status PostTicket(Fleet& fleet, const JobRecord& job) {
  return fleet.tickets.Post(LaneOf(job), job.id,
                            {.job = job.id, .template_ = job.cluster.template_});
}

std::string NewsSubject(const Nats& nats, const std::string& job) {
  return nats.Subject("news." + job);
}

}  // namespace blastcell::cluster
