// What the host has recorded of a sandbox: its history and its console.
#include <algorithm>
#include <thread>

#include "base/text.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxConsoleLineBytes = 4096;

// Calls `send_news` until the sandbox is deleted or the caller leaves.
Status FollowSandbox(Call& call, sandbox::Sandbox& box, const std::function<Status()>& send_news) {
  TRY(call.BeginEvents());
  for (bool last = false; !last && !call.Abandoned(); std::this_thread::sleep_for(100ms)) {
    last = box.Describe().state == sandbox::State::kDeleted;
    TRY(send_news());
  }
  return send_news();
}

HistoryEntry HistoryEntryOf(const sandbox::Sandbox& box, const sandbox::LifecycleEvent& event) {
  return {FormatTime(event.time), box.id(), event.type, {event.detail}};
}

// Sends what follows `seen`.
Status FollowHistory(Call& call, sandbox::Sandbox& box, std::vector<sandbox::LifecycleEvent> seen) {
  return FollowSandbox(call, box, [&]() -> Status {
    // The history drops its oldest entries, so the news begins where the overlap ends.
    std::vector<sandbox::LifecycleEvent> history = box.History();
    const auto same = [](const auto& a, const auto& b) {
      return a.time == b.time && a.type == b.type && a.detail == b.detail;
    };
    size_t known = std::min(seen.size(), history.size());
    while (
        !std::ranges::equal(std::span(seen).last(known), std::span(history).first(known), same)) {
      --known;
    }
    seen = std::move(history);
    for (; known < seen.size(); ++known)
      TRY(call.Send(kHistoryEvent, HistoryEntryOf(box, seen[known])));
    return {};
  });
}

Expected<std::optional<History>> ShowHistory(Call& call, sandbox::Sandbox& box,
                                             Query<HistoryQuery> query) {
  std::vector<sandbox::LifecycleEvent> events = box.History();
  const size_t tail = std::min<size_t>(query->tail, events.size());
  if (query->follow) {
    events.resize(events.size() - tail);
    TRY(FollowHistory(call, box, std::move(events)));
    return std::nullopt;
  }
  History history;
  for (const auto& event : std::span(events).last(tail)) {
    history.events.push_back(HistoryEntryOf(box, event));
  }
  return history;
}

Status ShowConsole(Call& call, sandbox::Sandbox& box, Query<LogQuery> query) {
  uint64_t from = 0;
  const auto read = [&] {
    std::string text = box.Console(from);
    std::erase(text, '\r');
    return text;
  };
  if (!query->follow) {
    return call.ReplyBytes(200, "text/plain; charset=utf-8", Printable(read(), true));
  }
  std::string line;
  return FollowSandbox(call, box, [&]() -> Status {
    for (const char c : read()) {
      if (c != '\n') line += c;
      if (c != '\n' && line.size() < kMaxConsoleLineBytes) continue;
      TRY(call.Send(kLogEvent, {Printable(std::exchange(line, {}), true)}));
    }
    return {};
  });
}

}  // namespace

void AddRecordsRoutes(Router& router) {
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/events",
              .role = Role::kRead,
              .summary = "A sandbox's history; with `follow`, as events named `event`",
              .media = kEventStream,
              .events = {kHistoryEvent}},
             ShowHistory);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/logs",
              .role = Role::kRead,
              .summary = "The serial console, made printable; with `follow`, as `line` events",
              .media = "text/*",
              .events = {kLogEvent},
              .gives_results = true},
             ShowConsole);
}

}  // namespace blastcell::api
