#include "server/cluster/job_log.h"

#include "jobs/progress_log.h"
#include "server/cluster/job_records.h"

namespace blastcell::cluster {
namespace {

constexpr char kLogStream[] = "log";

std::string LogSubject(const Nats& nats, const std::string& job) {
  return nats.Subject(Cat(kLogStream, ".", job));
}

// A worker of an earlier release sends the line alone.
model::ProgressEvent EventIn(const StreamMessage& message) {
  auto event = codec::Decode<model::ProgressEvent>(message.data, "event", codec::Unknown::kSkip);
  return event ? std::move(*event) : model::ProgressEvent::FromLine(message.data);
}

}  // namespace

Status PrepareJobLog(Nats& nats) {
  return nats.EnsureStream(kLogStream, {.max_msgs_per_subject = jobs::ProgressLog::kKept,
                                        .max_age = std::chrono::nanoseconds(24h).count()});
}

void PublishEvent(Nats& nats, const std::string& job, const model::ProgressEvent& event) {
  // The stream's answer to this goes to those who watch, and so wakes them.
  nats.Publish(LogSubject(nats, job), codec::Encode(event), NewsSubject(nats, job));
}

void FlushEvents(Nats& nats, const std::string& job) { (void)nats.Call(LogSubject(nats, job), ""); }

Expected<std::vector<model::ProgressEvent>> EventsAfter(Nats& nats, const std::string& job,
                                                        uint64_t& last) {
  for (std::vector<model::ProgressEvent> events;;) {
    const StreamMessage next = TRY(nats.FetchNext(kLogStream, LogSubject(nats, job), last + 1));
    if (next.sequence == 0) return events;
    last = next.sequence;
    if (!next.data.empty()) events.push_back(EventIn(next));
  }
}

Expected<std::optional<model::ProgressEvent>> LastEvent(Nats& nats, const std::string& job) {
  const StreamMessage last = TRY(nats.FetchLast(kLogStream, LogSubject(nats, job)));
  if (last.data.empty()) return std::nullopt;
  return EventIn(last);
}

}  // namespace blastcell::cluster
