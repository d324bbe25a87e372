#include "jobs/detonate/live_progress.h"

#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::detonate {

void LiveProgress::Say(model::ProgressEvent event) {
  std::set<std::string>& told = event.kind == model::ProgressKind::kProcess ? processes_ : traffic_;
  event.text = report::Shorten(event.text, 300);
  if (told.size() > kMaxEvents || !told.insert(event.text).second) return;
  if (told.size() > kMaxEvents) event = {.kind = event.kind, .text = "the rest is in the report"};
  context_.Tell(event);
}

void LiveProgress::Tell(const behaviour::Activity& activity) {
  for (const behaviour::Process& process : activity.processes) {
    if (processes_.size() > kMaxEvents) return;
    if (process.forked) continue;
    Say({.kind = model::ProgressKind::kProcess,
         .text = Cat(process.pid, ' ', Join(process.argv, " ")),
         .pid = process.pid});
  }
}

void LiveProgress::Tell(const model::Traffic& traffic) {
  using report::Defang;
  const auto say = [this](const std::string& text, const std::string& host,
                          std::optional<int64_t> port) {
    Say({.kind = model::ProgressKind::kNetwork, .text = text, .host = host, .port = port});
  };
  for (const model::Lookup& lookup : traffic.dns) {
    say("dns " + Defang(lookup.name), lookup.name, std::nullopt);
  }
  for (const model::Connection& entry : traffic.connections) {
    if (entry.service == "dns") continue;
    const std::string& host = HostOf(entry);
    say(Cat(codec::WordFor(entry.protocol), ' ', Defang(host), " port ", entry.port), host,
        entry.port);
  }
  for (const model::HttpExchange& entry : traffic.http) {
    say(Cat(entry.method, ' ', Defang(entry.host + entry.path)), entry.host, entry.port);
  }
}

void LiveProgress::Poll(const behaviour::Activity& activity, network::Link* link) {
  if (Now() < next_processes_) return;
  next_processes_ = After(100ms);
  Tell(activity);
  if (link == nullptr || activity.sockets.empty() || traffic_.size() > kMaxEvents ||
      Now() < next_traffic_) {
    return;
  }
  Tell(link->Report());
  next_traffic_ = After(500ms);
}

}  // namespace blastcell::detonate
