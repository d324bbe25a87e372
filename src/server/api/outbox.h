#pragma once
#include <thread>

#include "jobs/runner.h"
#include "server/api/webhook.h"

namespace blastcell::api {

// Tells a webhook of the end of each job that this server accepts, at least once. A job has a
// record here from before it is accepted until the receiver has taken its message.
class Outbox {
 public:
  static constexpr int64_t kPage = 500;  // So many records are looked at each second.
  static constexpr Millis kFirstPause = 2s;
  static constexpr Millis kLongestPause = 1h;
  static constexpr int64_t kMaxTries = 82;  // Three days' worth.

  Outbox(Webhook webhook, jobs::Runner& runner, store::Store& store);

 private:
  Status Round(const std::stop_token& stop);
  Status Deliver(const std::string& job);

  const Webhook webhook_;
  jobs::Runner& runner_;
  store::Store& store_;
  int64_t offset_ = 0;
  std::jthread thread_;
};

}  // namespace blastcell::api
