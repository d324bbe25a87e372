#include "server/cluster/leases.h"

namespace blastcell::cluster {

bool IsLive(const Records::Entry& lease, int64_t server_time) {
  return !lease.body.is_null() && server_time < lease.written_at + Integer(lease.body, "lease_ms");
}

Lease::Lease(Records& records, const Settings& settings, std::string kind, Describe describe)
    : records_(records),
      settings_(settings),
      kind_(std::move(kind)),
      describe_(std::move(describe)) {}

void Lease::End() {
  if (!keeper_.joinable()) return;
  keeper_ = {};
  const std::lock_guard lock(writing_);
  (void)records_.Swap(kind_, entry_, nullptr);  // Failing that, it runs out.
}

Status Lease::Begin(const Records::Entry& old) {
  entry_ = old;
  TRY(Renew());
  keeper_ = std::jthread([this](const std::stop_token& stop) { Keep(stop); });
  return {};
}

bool Lease::Held() const { return Now() < held_until_.load(); }

Status Lease::Renew() {
  const std::lock_guard lock(writing_);
  Json body = describe_ ? describe_() : Json::object();
  body["lease_ms"] = settings_.lease.count();
  const Deadline sent = Now();
  auto written = records_.Swap(kind_, entry_, body);
  if (!written) {
    if (written.error().fault == Fault::kConflict) held_until_ = Deadline();
    return Failure(written.error());
  }
  entry_ = std::move(*written);
  if (Held()) held_until_ = sent + settings_.lease * 9 / 10;
  return {};
}

void Lease::RenewSoon() {
  const std::lock_guard lock(mutex_);
  due_ = true;
  poked_.notify_all();
}

void Lease::Keep(const std::stop_token& stop) {
  for (std::unique_lock lock(mutex_);;) {
    poked_.wait_for(lock, stop, 200ms, [] { return false; });  // Many pokes make one write.
    poked_.wait_for(lock, stop, settings_.beat() - 200ms, [&] { return due_; });
    if (stop.stop_requested()) return;
    due_ = false;
    lock.unlock();
    const Status renewed = Renew();
    if (!renewed && renewed.error().fault == Fault::kConflict) return;
    lock.lock();
  }
}

Expected<LeasePtr> Leases::Take(const std::string& kind, const std::string& id,
                                const Lease::Describe& describe,
                                const std::function<bool(const Json&)>& may_evict) {
  const int64_t now = TRY(records_.ServerTime());
  const Records::Entry old = TRY(records_.Get(kind, id));
  if (!IsLive(old, now) || (may_evict && may_evict(old.body))) {
    auto lease = std::make_shared<Lease>(records_, settings_, kind, describe);
    const Status begun = lease->Begin(old);
    if (begun) return lease;
    if (begun.error().fault != Fault::kConflict) return Failure(begun.error());
  }
  return Fail(Fault::kBusy, "another process holds the ", kind, " ", id);
}

Expected<LeasePtr> Leases::Lock(const std::string& name, const Progress& progress) {
  for (bool told = false;; told = true) {
    auto lease = Take("lock", name);
    if (lease || lease.error().fault != Fault::kBusy) return lease;
    if (!told) progress("waiting for another worker, which is doing the same");
    std::this_thread::sleep_for(250ms);
  }
}

Expected<Json> Leases::Holder(const std::string& kind, const std::string& id) {
  const int64_t now = TRY(records_.ServerTime());
  const Records::Entry entry = TRY(records_.Get(kind, id));
  return IsLive(entry, now) ? entry.body : Json();
}

Expected<std::vector<Records::Entry>> Leases::Live(const std::string& kind) {
  const int64_t now = TRY(records_.ServerTime());
  std::vector<Records::Entry> all = TRY(records_.List(kind));
  std::erase_if(all, [&](const Records::Entry& entry) { return !IsLive(entry, now); });
  return all;
}

Status Leases::DropEnded(const std::string& kind, Millis age) {
  const int64_t then = TRY(records_.ServerTime()) - age.count();
  for (const Records::Entry& entry : TRY(records_.List(kind))) {
    if (!IsLive(entry, then)) (void)records_.Swap(kind, entry, nullptr);
  }
  return {};
}

}  // namespace blastcell::cluster
