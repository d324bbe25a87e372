#include "server/api/terminal_sessions.h"

#include <algorithm>

namespace blastcell::api {

TerminalSession::TerminalSession(RunningCommand command)
    : stream_(std::move(command.stream)),
      kept_(std::move(command.notice)),
      recorder_([this](const std::stop_token& stop) { Record(stop); }) {}

void TerminalSession::Record(const std::stop_token& stop) {
  for (bool over = false; !over && !stop.stop_requested();) {
    const auto event = stream_.Read(After(250ms));
    if (!event && event.error().fault == Fault::kTimeout) continue;
    const std::lock_guard lock(mutex_);
    if (!event) {
      ending_.emplace(Failure(event.error()));
    } else if (event->kind == sandbox::Stream::Event::Kind::kEnd) {
      ending_.emplace(event->ending);
    } else {
      kept_ += event->bytes;
      const size_t excess = kept_.size() - std::min(kept_.size(), kKeptBytes);
      kept_.erase(0, excess);
      dropped_ += excess;
    }
    over = ending_.has_value();
    changed_.notify_all();
  }
}

TerminalSession::Output TerminalSession::Read(uint64_t& from, Deadline deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [&] { return ending_ || from < dropped_ + kept_.size(); });
  Output output{from < dropped_, kept_.substr(std::max(from, dropped_) - dropped_), ending_};
  from = dropped_ + kept_.size();
  return output;
}

bool TerminalSession::ended() {
  const std::lock_guard lock(mutex_);
  return ending_.has_value();
}

Expected<TerminalSessions::Pointer> TerminalSessions::Find(const Key& key) {
  std::erase_if(sessions_, [](const auto& entry) { return entry.second->ended(); });
  if (const auto found = sessions_.find(key); found != sessions_.end()) return found->second;
  const size_t count = std::ranges::count_if(
      sessions_, [&](const auto& entry) { return std::get<0>(entry.first) == std::get<0>(key); });
  if (count < kMaxPerSandbox) return Pointer();
  return Fail(Fault::kConflict, "a sandbox may have ", kMaxPerSandbox,
              " terminal sessions; end one with `exit`");
}

Expected<TerminalSessions::Pointer> TerminalSessions::Open(sandbox::Sandbox& box,
                                                           const Caller& caller,
                                                           const std::string& name,
                                                           sandbox::Command command) {
  const Key key{box.id(), caller.name, name};
  std::unique_lock lock(mutex_);
  if (Pointer running = TRY(Find(key))) return running;
  lock.unlock();  // Waking the guest may take long.
  RunningCommand started = TRY(RunningCommand::Start(box, std::move(command)));
  lock.lock();
  if (Pointer running = TRY(Find(key))) return running;
  return sessions_[key] = std::make_shared<TerminalSession>(std::move(started));
}

}  // namespace blastcell::api
