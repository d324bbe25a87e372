#include "server/api/connections.h"

#include <unordered_map>

namespace blastcell::api {

bool Connections::Add(const Pointer& connection, const std::string& address) {
  const std::lock_guard lock(mutex_);
  if (slots_.size() >= capacity_ && !Evict()) return false;
  slots_[connection] = {address, Now()};
  ++unremoved_;
  return true;
}

bool Connections::Evict() {
  std::unordered_map<std::string_view, size_t> counts;
  for (const auto& [connection, slot] : slots_) {
    if (!slot.in_keyed_call) ++counts[slot.address];
  }
  auto chosen = slots_.end();
  size_t most = 0;
  for (auto at = slots_.begin(); at != slots_.end(); ++at) {
    if (at->second.in_keyed_call) continue;
    const size_t count = counts[at->second.address];
    if (count < most || (count == most && at->second.since >= chosen->second.since)) continue;
    most = count;
    chosen = at;
  }
  if (chosen == slots_.end()) return false;
  chosen->first->Shutdown();
  slots_.erase(chosen);
  return true;
}

void Connections::Protect(const Pointer& connection, bool in_keyed_call) {
  const std::lock_guard lock(mutex_);
  const auto found = slots_.find(connection);
  if (found == slots_.end()) return;
  found->second.in_keyed_call = in_keyed_call;
  found->second.since = Now();
}

void Connections::Remove(const Pointer& connection) {
  const std::lock_guard lock(mutex_);
  slots_.erase(connection);
  --unremoved_;
  removed_.notify_all();
}

void Connections::ShutDownAll() {
  const std::lock_guard lock(mutex_);
  for (const auto& [connection, slot] : slots_) connection->Shutdown();
}

bool Connections::AwaitEmpty(Deadline deadline) {
  std::unique_lock lock(mutex_);
  return removed_.wait_until(lock, deadline, [&] { return unremoved_ == 0; });
}

}  // namespace blastcell::api
