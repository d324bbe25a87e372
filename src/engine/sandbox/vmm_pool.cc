#include "engine/sandbox/vmm_pool.h"

#include "engine/sandbox/instance.h"

namespace blastcell::sandbox {

InstancePtr VmmPool::Take(const std::string& snapshot, const network::Settings& network) {
  std::vector<InstancePtr> unfit;  // They are taken apart after the lock is released.
  const std::lock_guard lock(mutex_);
  for (auto at = instances_.find(snapshot); at != instances_.end();
       at = instances_.find(snapshot)) {
    InstancePtr instance = std::move(instances_.extract(at).mapped());
    if (!instance->Ended() && instance->Suits(network)) return instance;
    unfit.push_back(std::move(instance));
  }
  return nullptr;
}

void VmmPool::Put(const std::string& snapshot, InstancePtr instance) {
  const std::lock_guard lock(mutex_);
  instances_.emplace(snapshot, std::move(instance));
}

size_t VmmPool::size() const {
  const std::lock_guard lock(mutex_);
  return instances_.size();
}

void VmmPool::Clear() {
  std::unique_lock lock(mutex_);
  const auto dropped = std::exchange(instances_, {});
  lock.unlock();
}

}  // namespace blastcell::sandbox
