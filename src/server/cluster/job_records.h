#pragma once
#include "server/cluster/fleet.h"

// A job's record is that of a single host, plus `worker`, `helpers` and the member `cluster`:
//   inputs, output   trees in the bucket
//   run, attempt     who has the right to commit
//   finish           true once that was asked for
//   setbacks         attempts that a failure of the bucket made void
namespace blastcell::cluster {

inline constexpr char kJobKind[] = "job";

Status PostTicket(Fleet& fleet, const Json& job);
std::string NewsSubject(const Nats& nats,
                        const std::string& job);  // Hears when its record changes.

// Progress lines have a stream of their own.
inline constexpr char kLogStream[] = "log";
Status PrepareJobLog(Nats& nats);
std::string LogSubject(const Nats& nats, const std::string& job);

}  // namespace blastcell::cluster
