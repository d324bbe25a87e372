// What the host has recorded of a sandbox: its history and its console.
#include <algorithm>
#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

using sandbox::Sandbox;

constexpr size_t kMaxLineBytes = 4096;

// Calls `send_news` until the sandbox is deleted or the caller leaves.
Status Follow(Call& call, Sandbox& box, const std::function<Status()>& send_news) {
  TRY(call.BeginEvents());
  for (bool last = false; !last && !call.Abandoned(); std::this_thread::sleep_for(100ms)) {
    last = box.Describe().state == sandbox::State::kDeleted;
    TRY(send_news());
  }
  return send_news();
}

Json EventJson(const Sandbox& box, const sandbox::LifecycleEvent& event) {
  return {{"time", FormatTime(event.time)},
          {"sandbox_id", box.id()},
          {"type", codec::WordFor(event.type)},
          {"payload", {{"detail", event.detail}}}};
}

Status Events(Services&, Call& call, Sandbox& box) {
  std::vector<sandbox::LifecycleEvent> seen = box.History();
  const size_t tail = std::min<size_t>(call.QueryInteger("tail", 50), seen.size());
  if (!call.QueryFlag("follow")) {
    Json events = Json::array();
    for (const auto& event : std::span(seen).last(tail)) {
      events.push_back(EventJson(box, event));
    }
    return call.Reply(200, {{"events", events}});
  }
  seen.resize(seen.size() - tail);
  return Follow(call, box, [&]() -> Status {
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
    for (; known < seen.size(); ++known) TRY(call.Send("event", EventJson(box, seen[known])));
    return {};
  });
}

Status Console(Services&, Call& call, Sandbox& box) {
  uint64_t from = 0;
  const auto read = [&] {
    std::string text = box.Console(from);
    std::erase(text, '\r');
    return text;
  };
  if (!call.QueryFlag("follow")) {
    return call.ReplyBytes(200, "text/plain; charset=utf-8", Printable(read(), true));
  }
  std::string line;
  return Follow(call, box, [&]() -> Status {
    for (const char c : read()) {
      if (c != '\n') line += c;
      if (c != '\n' && line.size() < kMaxLineBytes) continue;
      TRY(call.Send("line", {{"line", Printable(std::exchange(line, {}), true)}}));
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
              .query = R"({"properties": {"tail": {"type": "integer", "minimum": 0},
                "follow": "boolean"}})",
              .reply = R"({"properties": {"events": {"type": "array", "items": {"properties": {
                "time": "string", "sandbox_id": "string", "type": "string",
                "payload": "object"}}}}})",
              .media = "text/event-stream"},
             Events);
  router.Add({.method = "GET",
              .path = "/v1/sandboxes/{id}/logs",
              .role = Role::kRead,
              .summary = "The serial console, made printable; with `follow`, as `line` events",
              .query = R"({"properties": {"follow": "boolean"}})",
              .media = "text/*"},
             Console);
}

}  // namespace blastcell::api
