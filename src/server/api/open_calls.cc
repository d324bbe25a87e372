#include "server/api/open_calls.h"

#include <poll.h>
#include <sys/eventfd.h>

namespace blastcell::api {

OpenCalls::OpenCalls(Keys& keys, size_t capacity)
    : keys_(keys), capacity_(capacity), stop_event_(eventfd(0, EFD_CLOEXEC)) {
  // Apart, since a look at the keys may wait for the store.
  threads_.push_back(Every(1s, [this] { KeepAlive(); }));
  threads_.push_back(Every(500ms, [this] {
    CutRevoked();
    keys_.RetryRevocations();
  }));
}

OpenCalls::~OpenCalls() { eventfd_write(stop_event_.get(), 1); }

std::jthread OpenCalls::Every(Millis period, std::function<void()> work) {
  return std::jthread([this, period, work = std::move(work)](const std::stop_token& stop) {
    while (!stop.stop_requested() && !Await(stop_event_.get(), POLLIN, After(period))) work();
  });
}

bool OpenCalls::Add(Call& call) {
  const std::string& id = call.caller().key_id;
  const std::lock_guard lock(mutex_);
  if (!id.empty()) {
    const size_t own = by_key_.contains(id) ? by_key_[id].size() : 0;
    if (own >= 3 * (capacity_ - keyed_)) return false;
    ++keyed_;
  }
  by_key_[id].insert(&call);
  return true;
}

void OpenCalls::Remove(Call& call) {
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(call.caller().key_id);
  if (found == by_key_.end() || found->second.erase(&call) == 0) return;
  if (!found->first.empty()) --keyed_;
  if (found->second.empty()) by_key_.erase(found);
}

void OpenCalls::KeepAlive() {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, calls] : by_key_) {
    for (Call* call : calls) call->KeepAlive();
  }
}

void OpenCalls::CutRevoked() {
  std::vector<std::string> ids;
  std::unique_lock lock(mutex_);
  for (const auto& [id, calls] : by_key_) {
    if (!id.empty()) ids.push_back(id);
  }
  lock.unlock();
  std::erase_if(ids, [&](const std::string& id) { return keys_.FindById(id).has_value(); });
  lock.lock();
  for (const std::string& id : ids) {
    if (!by_key_.contains(id)) continue;
    for (Call* call : by_key_[id]) {
      // A worker does not know the sessions of an API server, which cuts their calls itself.
      if (!call->peer().local || !Keys::IsSession(id)) call->Cut();
    }
  }
}

}  // namespace blastcell::api
