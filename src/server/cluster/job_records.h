#pragma once
#include "jobs/record.h"
#include "server/cluster/fleet.h"

namespace blastcell::cluster {

// What a cluster keeps of a job, beyond what a single host does.
struct JobInCluster {
  Blob inputs;  // These two are trees in the bucket.
  Blob output;
  std::string template_;  // The one that it is likely to need, if any.
  // Who has the right to commit: a worker's process, and the id of its Execution.
  std::string run;
  std::string attempt;
  bool finish = false;            // Whether that was asked for.
  int64_t setbacks = 0;           // Executions that a failure of the bucket made void.
  std::vector<std::string> lost;  // The workers that were lost while they ran it.

  static void Annotate(codec::Notes<JobInCluster>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(JobInCluster, (),
                      (inputs, output, template_, run, attempt, finish, setbacks, lost))

struct JobRecord : jobs::Record {
  JobInCluster cluster;
};
BOOST_DESCRIBE_STRUCT(JobRecord, (jobs::Record), (cluster))

std::string LaneOf(const model::Job& job);  // Of its ticket.
Status PostTicket(Fleet& fleet, const JobRecord& job);

// Hears when the job's record changes, or it has a new event.
std::string NewsSubject(const Nats& nats, const std::string& job);

}  // namespace blastcell::cluster

extern template const blastcell::codec::Type&
blastcell::codec::TypeOf<blastcell::cluster::JobRecord>();
