#include "jobs/queue.h"

#include <algorithm>

#include "base/cat.h"

namespace blastcell::jobs {

void Queue::Add(Ticket ticket) {
  const int64_t priority = ticket.priority;
  const auto place = waiting_.emplace(priority, std::move(ticket));
  places_[place->second.id] = place;
}

bool Queue::GroupIsFull(const Ticket& ticket) const {
  const size_t peers = std::ranges::count(running_, ticket.group, &Ticket::group);
  return !ticket.group.empty() && ticket.group_limit > 0 && peers >= ticket.group_limit;
}

std::optional<std::string> Queue::StartNext() {
  if (running_.size() >= slots_ || std::ranges::any_of(running_, &Ticket::alone)) return {};
  for (auto at = waiting_.begin(); at != waiting_.end(); ++at) {
    if (GroupIsFull(at->second)) continue;
    if (at->second.alone && !running_.empty()) return {};
    running_.push_back(std::move(at->second));
    waiting_.erase(at);
    places_.erase(running_.back().id);
    return running_.back().id;
  }
  return {};
}

void Queue::Remove(const std::string& id) {
  if (std::erase_if(running_, [&](const Ticket& ticket) { return ticket.id == id; }) > 0) return;
  if (const auto place = places_.extract(id)) waiting_.erase(place.mapped());
}

std::string Queue::WhyWaiting(const std::string& id) const {
  constexpr size_t kMostCounted = 1000;  // A listing asks this for each job in the queue.
  size_t ahead = 0;
  for (const auto& [priority, ticket] : waiting_) {
    if (ticket.id != id) {
      if (++ahead > kMostCounted) return Cat("over ", kMostCounted, " ahead in the queue");
      continue;
    }
    const std::string place = Cat("; ", ahead, " ahead in the queue");
    if (GroupIsFull(ticket)) return Cat("its batch runs ", ticket.group_limit, " at a time", place);
    if (running_.size() >= slots_) return Cat("all ", slots_, " job slots are in use", place);
    return "a job that was running when the server died has to run alone" + place;
  }
  return "";
}

}  // namespace blastcell::jobs
