#include "cli/follow.h"

#include <thread>

#include "model/fault_code.h"
#include "server/client/messages/jobs.h"

namespace blastcell::cli {
namespace {

constexpr int kMaxReconnects = 20;

}  // namespace

Expected<model::Job> FollowJob(client::Client& api, const std::string& id,
                               const std::function<void(const model::ProgressEvent&)>& tell) {
  for (int reconnects = 0;; ++reconnects) {
    std::optional<model::Job> ended;
    const auto listen = [&](const client::Received& event) -> Status {
      if (event.Is(api::kJobProgressEvent)) tell(TRY(event.As(api::kJobProgressEvent)));
      if (event.Is(api::kJobEndEvent)) ended = TRY(event.As(api::kJobEndEvent));
      reconnects = 0;
      return {};
    };
    const Status followed =
        api.Events("GET", Cat("/v1/jobs/", http::Escape(id), "/events"), listen);
    if (ended) return *ended;
    if (followed) return Fail(Fault::kLab, "the server did not say how job ", id, " ended");
    if (!client::ServerLost(followed.error()) || reconnects == kMaxReconnects) {
      return Failure(followed.error());
    }
    if (reconnects == 0) tell({.text = "lost the server; reconnecting"});
    std::this_thread::sleep_for(reconnects * 200ms);
  }
}

Status CheckDone(const model::Job& job) {
  if (job.state == model::JobState::kDone) return {};
  if (job.state == model::JobState::kFailed) {
    return Fail(model::FaultOf(job.code.value_or("")), job.error.value_or(""));
  }
  const Fault fault =
      job.state == model::JobState::kCancelled ? Fault::kCancelled : Fault::kConflict;
  return Fail(fault, "job ", job.id, " was ", codec::WordFor(job.state));
}

}  // namespace blastcell::cli
