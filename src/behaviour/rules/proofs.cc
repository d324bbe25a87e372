#include "behaviour/rules/proofs.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "protocol/marks.h"

namespace blastcell::behaviour {
namespace {

constexpr size_t kNamedSources = 3;
constexpr size_t kShortestAnswer = 8;

std::string ListSources(const std::vector<const model::Flow*>& flows) {
  std::vector<std::string> names;
  for (const model::Flow* flow : flows) {
    if (names.size() == kNamedSources) break;
    names.push_back(flow->kind != model::DataKind::kVariable
                        ? ReplaceAll(flow->what, "/home/user/", "~/")
                    : flow->what == "*" ? "the environment"
                                        : '$' + flow->what);
  }
  if (flows.size() > names.size()) names.push_back(Cat(flows.size() - names.size(), " more"));
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : Cat(Join(names, ", "), " and ", last);
}

std::string Describe(const std::vector<const model::Flow*>& flows) {
  const model::Flow& first = *flows[0];
  const std::string read = "read " + ListSources(flows);
  if (first.proof == model::FlowProof::kContact) return Cat(read, ", and contacted ", first.to);
  if (first.proof == model::FlowProof::kChain) {
    return Cat(read, ", and sent unreadable data to ", first.to, " by ", first.service);
  }
  return Cat(read, " and sent ", flows.size() == 1 ? "it" : "them", " to ", first.to, " by ",
             first.service, first.encodings.empty() ? "" : ", as ", Join(first.encodings, " of "));
}

// One fact for all that went to a host in one way.
void FindFlows(const Observations& seen, const FactHandler& handle) {
  std::map<std::tuple<model::FlowProof, bool, std::string>, std::vector<const model::Flow*>> groups;
  for (const model::Flow& flow : seen.flows) {
    groups[{flow.proof, flow.kind == model::DataKind::kSurvey, flow.to}].push_back(&flow);
  }
  for (const auto& [key, flows] : groups) {
    const model::Flow& first = *flows[0];
    Fact fact{"data_flow",
              first.process.value_or(0),
              first.time_ms,
              Describe(flows),
              {{"Proof", codec::WordFor(first.proof)}, {"DestinationHostname", first.to}}};
    for (const model::Flow* flow : flows)
      fact.fields.emplace_back("Kind", codec::WordFor(flow->kind));
    handle(fact);
  }
}

// Whether the analyst gave the sample that path as an argument, or a folder above it.
const char* HowAsked(const Activity& activity, const std::string& path) {
  const char* how = "no";
  if (activity.processes.empty()) return how;
  for (const std::string& word : activity.processes[0].argv) {
    const std::string named = AbsolutePath(activity.processes[0].cwd, word);
    if (path == named) return "file";
    if (path.starts_with(named + '/')) how = "folder";
  }
  return how;
}

void FindLosses(const Observations& seen, const FactHandler& handle) {
  for (const auto& [path, file] : seen.changes.files) {
    if (!file.lost) continue;
    const char* how = file.change == model::ChangeKind::kDeleted ? "removed " : "overwrote ";
    handle({"data_loss",
            file.process,
            file.time_ms,
            Cat(how, path, ", and its content is gone"),
            {{"TargetFilename", path}, {"Asked", HowAsked(seen.activity, path)}}});
  }
}

class ServedCode {
 public:
  ServedCode(const Observations& seen, const FactHandler& handle) : seen_(seen), handle_(handle) {
    for (const model::HttpExchange& entry : seen.network.http) {
      if (entry.response_preview.size() < kShortestAnswer) continue;
      answers_[Trim(entry.response_preview)].insert(entry.host);
    }
    for (const model::Connection& entry : seen.network.connections) {
      if (!entry.reply_preview.empty()) answers_[Trim(entry.reply_preview)].insert(HostOf(entry));
    }
  }

  void Find() {
    for (const Process& process : seen_.activity.processes) {
      if (process.forked || process.argv.size() < 2) continue;
      const std::string& last = process.argv.back();
      if (process.argv.size() == 2 && process.argv[0] == protocol::kMarkProgram) {
        if (last == protocol::kDownloadMark) Emit("download", process.id, process.start_ms, last);
        if (last == protocol::kCommandMark) Emit("command", process.id, process.start_ms, last);
      } else if (process.argv[1] == "-c" && answers_.contains(Trim(last)) &&
                 last.find(protocol::kDownloadMark) == std::string::npos) {
        Emit("command", process.id, process.start_ms, Trim(last));
      }
    }
    for (const CallEvent& call : seen_.activity.calls) {
      if (call.name == "execve" &&
          call.text.find(protocol::kMarkedCodeStart) != std::string::npos) {
        Emit("command", call.process, call.time_ms, protocol::kMarkedCodeStart);
      }
    }
  }

 private:
  [[nodiscard]] std::string SourceOf(std::string_view text) const {
    auto served = answers_.find(text);
    if (served == answers_.end()) {
      served = std::ranges::find_if(answers_, [&](const auto& answer) {
        return answer.first.find(text) != std::string::npos;
      });
    }
    if (served == answers_.end()) return "the network";
    return *served->second.begin() + (served->second.size() > 1 ? " or another host" : "");
  }

  void Emit(const char* channel, int process, int64_t time_ms, std::string_view text) {
    std::string& from = sources_[text];
    if (from.empty()) from = SourceOf(text);
    handle_({"served_code",
             process,
             time_ms,
             Cat("ran a ", channel, " that came from ", from),
             {{"Channel", channel}}});
  }

  const Observations& seen_;
  const FactHandler& handle_;
  std::map<std::string_view, std::string> sources_;
  std::map<std::string_view, std::set<std::string>> answers_;  // With the hosts that gave each.
};

}  // namespace

void ForEachProof(const Observations& seen, const FactHandler& handle) {
  FindFlows(seen, handle);
  FindLosses(seen, handle);
  ServedCode(seen, handle).Find();
}

}  // namespace blastcell::behaviour
