#pragma once
#include <vector>

#include "model/progress.h"
#include "server/cluster/nats.h"

// The jobs' progress events, which have a stream of their own.
namespace blastcell::cluster {

Status PrepareJobLog(Nats& nats);

void PublishEvent(Nats& nats, const std::string& job, const model::ProgressEvent& event);
void FlushEvents(Nats& nats, const std::string& job);  // Returns once those published are stored.

// The events after the sequence number `last`, which it moves.
Expected<std::vector<model::ProgressEvent>> EventsAfter(Nats& nats, const std::string& job,
                                                        uint64_t& last);
Expected<std::optional<model::ProgressEvent>> LastEvent(Nats& nats, const std::string& job);

}  // namespace blastcell::cluster
