#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace blastcell::jobs {

// Decides which job runs next, and says why the others wait. Not thread-safe.
class Queue {
 public:
  struct Ticket {
    std::string id;
    int64_t priority = 0;  // Higher first; then in order of arrival.
    std::string group;
    size_t group_limit = 0;  // At most so many of the group at once; 0: no limit.
    bool alone = false;      // Runs with no other job beside it.
  };

  explicit Queue(size_t slots) : slots_(slots) {}
  void Add(Ticket ticket);
  std::optional<std::string> StartNext();
  void Remove(const std::string& id);  // Waiting or running.
  [[nodiscard]] std::string WhyWaiting(const std::string& id) const;
  [[nodiscard]] size_t waiting() const { return waiting_.size(); }
  [[nodiscard]] size_t running() const { return running_.size(); }

 private:
  [[nodiscard]] bool GroupIsFull(const Ticket& ticket) const;

  size_t slots_;
  using Line = std::multimap<int64_t, Ticket, std::greater<>>;
  Line waiting_;
  std::map<std::string, Line::iterator> places_;  // In `waiting_`, by id.
  std::vector<Ticket> running_;
};

}  // namespace blastcell::jobs
