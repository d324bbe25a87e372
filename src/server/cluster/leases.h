#pragma once
#include <condition_variable>
#include <thread>

#include "base/log.h"
#include "server/cluster/records.h"

namespace blastcell::cluster {

// A record that counts only while its holder keeps writing it. Dropping it lets go. Thread-safe.
class Lease {
 public:
  using Describe = std::function<Json()>;  // An object, for each write.
  Lease(Records& records, const Settings& settings, std::string kind, Describe describe);
  ~Lease() { End(); }

  Status Begin(const Records::Entry& old);
  // Turns false for good, somewhat before anybody else can see the lease as ended.
  [[nodiscard]] bool Held() const;
  Status Renew();
  void RenewSoon();
  void End();

 private:
  void Keep(const std::stop_token& stop);

  Records& records_;
  const Settings& settings_;
  const std::string kind_;
  const Describe describe_;
  std::mutex writing_;
  Records::Entry entry_;
  std::atomic<Deadline> held_until_ = kNever;
  std::mutex mutex_;
  std::condition_variable_any poked_;
  bool due_ = false;
  std::jthread keeper_;
};

using LeasePtr = std::shared_ptr<Lease>;

class Leases {
 public:
  Leases(Records& records, const Settings& settings) : records_(records), settings_(settings) {}

  // kBusy while another holds it, unless `may_evict` says that that one is gone.
  Expected<LeasePtr> Take(const std::string& kind, const std::string& id,
                          const Lease::Describe& describe = {},
                          const std::function<bool(const Json&)>& may_evict = {});
  Expected<LeasePtr> Lock(const std::string& name, const Progress& progress);  // Waits its turn.
  Expected<Json> Holder(const std::string& kind, const std::string& id);       // Or null.
  Expected<std::vector<Records::Entry>> Live(const std::string& kind);
  Status DropEnded(const std::string& kind, Millis age);

 private:
  Records& records_;
  const Settings& settings_;
};

bool IsLive(const Records::Entry& lease, int64_t server_time);

}  // namespace blastcell::cluster
