#include "server/cluster/leases.h"

#include "codec/json.h"

namespace blastcell::cluster {
namespace {

std::string BareLease(const LeaseRecord& term) { return codec::Encode(term); }

}  // namespace

Lease::Lease(Records& records, const Settings& settings, std::string kind, Text text)
    : records_(records), settings_(settings), kind_(std::move(kind)), text_(std::move(text)) {}

void Lease::End() {
  if (!renewer_.joinable()) return;
  renewer_ = {};
  const std::lock_guard lock(writing_);
  (void)records_.Erase(kind_, written_);  // Failing that, it runs out.
}

Status Lease::Begin(const Revision& old) {
  written_ = old;
  TRY(Renew());
  renewer_ = std::jthread([this](const std::stop_token& stop) { KeepRenewing(stop); });
  return {};
}

bool Lease::Held() const { return Now() < held_until_.load(); }

Status Lease::Renew() {
  const std::lock_guard lock(writing_);
  const std::string text = text_({settings_.lease.count()});
  const Deadline sent = Now();
  auto written = records_.SwapText(kind_, written_, text);
  if (!written) {
    if (written.error().fault == Fault::kConflict) held_until_ = Deadline();
    return Failure(written.error());
  }
  written_ = std::move(*written);
  if (Held()) held_until_ = sent + settings_.lease * 9 / 10;
  return {};
}

void Lease::RenewSoon() {
  const std::lock_guard lock(mutex_);
  due_ = true;
  poked_.notify_all();
}

void Lease::KeepRenewing(const std::stop_token& stop) {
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

bool Leases::IsLive(const Records::Entry& lease, int64_t server_time) {
  if (!lease.body) return false;
  const auto term = codec::FromJson<LeaseRecord>(*lease.body, "lease", codec::Unknown::kSkip);
  return term && server_time < lease.written_at + term->lease_ms;
}

Expected<LeasePtr> Leases::Take(const std::string& kind, const std::string& id) {
  return Claim(kind, id, BareLease, [](const Records::Entry&) { return false; });
}

Expected<LeasePtr> Leases::Retake(const std::string& kind, const std::string& id) {
  return Claim(kind, id, BareLease, [](const Records::Entry&) { return true; });
}

Expected<LeasePtr> Leases::Claim(const std::string& kind, const std::string& id,
                                 const Lease::Text& text,
                                 const std::function<bool(const Records::Entry&)>& may_evict) {
  const int64_t now = TRY(records_.ServerTime());
  const Records::Entry old = TRY(records_.GetEntry(kind, id));
  if (!IsLive(old, now) || may_evict(old)) {
    auto lease = std::make_shared<Lease>(records_, settings_, kind, text);
    const Status begun = lease->Begin(old);
    if (begun) return lease;
    if (begun.error().fault != Fault::kConflict) return Failure(begun.error());
  }
  return Fail(Fault::kBusy, "another process holds the ", kind, " ", id);
}

Expected<LeasePtr> Leases::Lock(const std::string& name, const Progress& progress) {
  for (bool told = false;; told = true) {
    auto lease = Take(kLockKind, name);
    if (lease || lease.error().fault != Fault::kBusy) return lease;
    if (!told) progress("waiting for another worker, which is doing the same");
    std::this_thread::sleep_for(250ms);
  }
}

Expected<bool> Leases::IsHeld(const std::string& kind, const std::string& id) {
  const int64_t now = TRY(records_.ServerTime());
  const Records::Entry entry = TRY(records_.GetEntry(kind, id));
  return IsLive(entry, now);
}

Expected<std::vector<Records::Entry>> Leases::Live(const std::string& kind) {
  const int64_t now = TRY(records_.ServerTime());
  std::vector<Records::Entry> all = TRY(records_.ListEntries(kind));
  std::erase_if(all, [&](const Records::Entry& entry) { return !IsLive(entry, now); });
  return all;
}

Status Leases::DropEnded(const std::string& kind, Millis age) {
  const int64_t then = TRY(records_.ServerTime()) - age.count();
  for (const Records::Entry& entry : TRY(records_.ListEntries(kind))) {
    if (!IsLive(entry, then)) (void)records_.Erase(kind, entry);
  }
  return {};
}

}  // namespace blastcell::cluster
