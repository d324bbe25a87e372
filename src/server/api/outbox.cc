#include "server/api/outbox.h"

#include <algorithm>

#include "base/steady_clock.h"
#include "base/stoppable_sleep.h"
#include "engine/store/typed.h"

namespace blastcell::api {
namespace {

struct Delivery {
  static constexpr char kKind[] = "delivery";

  std::string job;
  int64_t made_at = 0;  // These two are on the clock of base/steady_clock.h.
  int64_t due_at = 0;
  int64_t tries = 0;
  std::optional<std::string> body;  // From the first try on, since the job may be deleted.
};
BOOST_DESCRIBE_STRUCT(Delivery, (), (job, made_at, due_at, tries, body))

struct JobEnded {
  std::string type = "job.ended";
  std::string timestamp;
  model::Job data;
};
BOOST_DESCRIBE_STRUCT(JobEnded, (), (type, timestamp, data))

// A job that is still unknown after so long was never accepted, or has been deleted.
constexpr Millis kTimeToAccept = 1h;

Millis PauseAfter(int64_t tries) {
  return std::min(Outbox::kFirstPause * (int64_t{1} << std::min<int64_t>(tries - 1, 20)),
                  Outbox::kLongestPause);
}

}  // namespace

Outbox::Outbox(Webhook webhook, jobs::Runner& runner, store::Store& store)
    : webhook_(std::move(webhook)), runner_(runner), store_(store) {
  runner.BeforeAccepting([&store](const std::string& job) {
    return store::Write(store, job, Delivery{.job = job, .made_at = SteadyMillis()});
  });
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); SleepUnlessStopped(stop, 1s)) {
      if (const Status done = Round(stop); !done) Log("webhook: ", done.error().message);
    }
  });
}

Status Outbox::Round(const std::stop_token& stop) {
  const auto page = TRY(store::ReadAll<Delivery>(store_, {.limit = kPage, .offset = offset_}));
  offset_ = std::ssize(page) < kPage ? 0 : offset_ + kPage;
  for (const Delivery& delivery : page) {
    if (stop.stop_requested()) break;
    if (SteadyMillis() < delivery.due_at) continue;
    if (!delivery.body) {
      const Expected<jobs::Record> job = runner_.Describe(delivery.job);
      const bool is_gone = !job && job.error().fault == Fault::kNotFound &&
                           Millis(SteadyMillis() - delivery.made_at) > kTimeToAccept;
      if (is_gone) TRY(store_.Delete(Delivery::kKind, delivery.job));
      if (!job || !job->ended()) continue;
    }
    if (const Status sent = Deliver(delivery.job); !sent) {
      Log("webhook for ", delivery.job, ": ", sent.error().message);
    }
  }
  return {};
}

Status Outbox::Deliver(const std::string& job) {
  // Another server of a cluster may have come first.
  const auto turn = TRY(store_.Lock(Delivery::kKind, NoProgress));
  if (!store_.Has(Delivery::kKind, job)) return {};
  Delivery delivery = TRY(store::Read<Delivery>(store_, job));
  if (SteadyMillis() < delivery.due_at) return {};
  if (!delivery.body) {
    const model::Job ended = TRY(runner_.Describe(job)).Brief();
    delivery.body =
        codec::Encode(JobEnded{.timestamp = ended.finished_at.value_or(""), .data = ended});
  }
  Status sent = webhook_.Send(job, *delivery.body);
  if (sent) return store_.Delete(Delivery::kKind, job);
  if (++delivery.tries >= kMaxTries) {
    TRY(store_.Delete(Delivery::kKind, job));
    return Within(Cat("given up after ", kMaxTries, " tries"), sent.error());
  }
  delivery.due_at = SteadyMillis() + PauseAfter(delivery.tries).count();
  TRY(store::Write(store_, job, delivery));
  return sent;
}

}  // namespace blastcell::api
