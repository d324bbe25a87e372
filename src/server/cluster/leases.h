#pragma once
#include <condition_variable>
#include <thread>

#include "base/log.h"
#include "server/cluster/records.h"

namespace blastcell::cluster {

inline constexpr char kLockKind[] = "lock";

// The record of a lease. One that says more derives from this.
struct LeaseRecord {
  int64_t lease_ms = 0;  // For how long after its last write it counts.
};
BOOST_DESCRIBE_STRUCT(LeaseRecord, (), (lease_ms))

// A record that counts only while its holder keeps writing it. Dropping it lets go. Thread-safe.
class Lease {
 public:
  using Text = std::function<std::string(const LeaseRecord& term)>;  // The record, for each write.
  Lease(Records& records, const Settings& settings, std::string kind, Text text);
  ~Lease() { End(); }

  Status Begin(const Revision& old);
  // Turns false for good, somewhat before anybody else can see the lease as ended.
  [[nodiscard]] bool Held() const;
  Status Renew();
  void RenewSoon();
  void End();

 private:
  void KeepRenewing(const std::stop_token& stop);

  Records& records_;
  const Settings& settings_;
  const std::string kind_;
  const Text text_;
  std::mutex writing_;
  Revision written_;
  std::atomic<Deadline> held_until_ = kNever;
  std::mutex mutex_;
  std::condition_variable_any poked_;
  bool due_ = false;
  std::jthread renewer_;
};

using LeasePtr = std::shared_ptr<Lease>;

class Leases {
 public:
  Leases(Records& records, const Settings& settings) : records_(records), settings_(settings) {}

  // kBusy while another holds it.
  Expected<LeasePtr> Take(const std::string& kind, const std::string& id);
  // Takes it from whoever holds it: for an id that only this process uses.
  Expected<LeasePtr> Retake(const std::string& kind, const std::string& id);
  // `describe` is asked at each write. `may_evict` may say that the present holder is gone.
  template <std::derived_from<LeaseRecord> T>
  Expected<LeasePtr> Take(const std::string& id, const std::function<T()>& describe,
                          const std::function<bool(const T&)>& may_evict = {}) {
    const auto text = [describe](const LeaseRecord& term) {
      T record = describe();
      record.lease_ms = term.lease_ms;
      return codec::Encode(record);
    };
    return Claim(T::kKind, id, text, [&](const Records::Entry& entry) {
      const Expected<Stored<T>> holder = Records::Typed<T>(entry);
      return may_evict && holder && may_evict(*holder->value);
    });
  }
  Expected<LeasePtr> Lock(const std::string& name, const Progress& progress);  // Waits its turn.

  Expected<bool> IsHeld(const std::string& kind, const std::string& id);
  template <std::derived_from<LeaseRecord> T>
  Expected<std::optional<T>> Holder(const std::string& id) {
    const int64_t now = TRY(records_.ServerTime());
    const Records::Entry entry = TRY(records_.GetEntry(T::kKind, id));
    if (!IsLive(entry, now)) return std::nullopt;
    return TRY(Records::Typed<T>(entry)).value;
  }
  Expected<std::vector<Records::Entry>> Live(const std::string& kind);
  Status DropEnded(const std::string& kind, Millis age);

 private:
  static bool IsLive(const Records::Entry& lease, int64_t server_time);
  Expected<LeasePtr> Claim(const std::string& kind, const std::string& id, const Lease::Text& text,
                           const std::function<bool(const Records::Entry&)>& may_evict);

  Records& records_;
  const Settings& settings_;
};

}  // namespace blastcell::cluster
