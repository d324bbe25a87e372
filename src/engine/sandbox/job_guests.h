#pragma once
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace blastcell::sandbox {

// What the guests of one running job have in common. Thread-safe.
class JobGuests {
 public:
  explicit JobGuests(std::string owner) : owner_(std::move(owner)) {}

  [[nodiscard]] const std::string& owner() const { return owner_; }

  // Call it before `caller` enters or changes one of them.
  void NoteVisit(const std::string& caller) {
    const std::lock_guard lock(mutex_);
    visitors_.insert(caller);
  }

  [[nodiscard]] std::set<std::string> visitors() const {
    const std::lock_guard lock(mutex_);
    return visitors_;
  }

 private:
  const std::string owner_;
  mutable std::mutex mutex_;
  std::set<std::string> visitors_;
};

}  // namespace blastcell::sandbox
