#include "jobs/detonate/narrator.h"

#include "base/json.h"
#include "base/text.h"
#include "codec/json.h"
#include "report/terminal.h"

namespace blastcell::detonate {

using report::Defang;

void Narrator::Say(std::set<std::string>& told, const char* kind, const std::string& line) {
  const std::string brief = report::Shorten(line, 300);
  if (told.size() > kMaxLines || !told.insert(brief).second) return;
  progress_(Cat(kind, ": ", told.size() > kMaxLines ? "the rest is in the report" : brief));
}

void Narrator::Tell(const Activity& activity) {
  for (const Process& process : activity.processes) {
    if (processes_.size() > kMaxLines) return;
    if (!process.forked) Say(processes_, "process", Cat(process.pid, ' ', Join(process.argv, " ")));
  }
}

void Narrator::Tell(const Json& network) {
  for (const Json& entry : Member(network, "dns")) {
    Say(traffic_, "network", "dns " + Defang(Text(entry, "name")));
  }
  for (const Json& entry : Member(network, "connections")) {
    if (Text(entry, "service") == "dns") continue;
    const std::string name = Text(entry, "name");
    Say(traffic_, "network",
        Cat(Text(entry, "protocol"), ' ', Defang(name.empty() ? Text(entry, "address") : name),
            " port ", Integer(entry, "port")));
  }
  for (const Json& entry : Member(network, "http")) {
    Say(traffic_, "network",
        Cat(Text(entry, "method"), ' ', Defang(Text(entry, "host") + Text(entry, "path"))));
  }
}

void Narrator::Poll(const Activity& activity, network::Link* link) {
  if (Now() < next_processes_) return;
  next_processes_ = After(100ms);
  Tell(activity);
  if (link == nullptr || activity.sockets.empty() || traffic_.size() > kMaxLines ||
      Now() < next_traffic_) {
    return;
  }
  Tell(codec::ToJson(link->Report()));
  next_traffic_ = After(500ms);
}

}  // namespace blastcell::detonate
