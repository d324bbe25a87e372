#include "jobs/detonate/judge/chain.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "behaviour/program.h"

namespace blastcell::detonate {
namespace {

using behaviour::FileEvent;
using behaviour::Process;
using Op = FileEvent::Op;

constexpr int kMaxHops = 16;  // Through files, or up through forks.

class Chain {
 public:
  Chain(const Decoy& decoy, const behaviour::Activity& activity)
      : decoy_(decoy), activity_(activity) {
    for (const Process& process : activity.processes) {
      // Those of a first process lead to the lab.
      if (process.parent == 0) labs_.insert({process.input_pipe, process.output_pipe});
      read_.insert(process.input_pipe);
      written_.insert(process.output_pipe);
    }
    labs_.insert(0);
  }

  std::map<int, int64_t> Follow() {
    for (int hop = 0; hop < kMaxHops && std::exchange(grew_, false); ++hop) {
      for (const FileEvent& event : activity_.files) OnFile(event);
      for (const Process& process : activity_.processes) OnProcess(process);
    }
    return holders_;
  }

 private:
  template <typename Key>
  void Reach(std::map<Key, int64_t>& places, const Key& key, int64_t time_ms) {
    const auto [place, is_new] = places.try_emplace(key, time_ms);
    if (!is_new && place->second <= time_ms) return;
    place->second = time_ms;
    grew_ = true;
  }

  [[nodiscard]] bool IsSource(const FileEvent& event) const {
    const bool holds = decoy_.kind == model::DataKind::kVariable
                           ? event.path.starts_with("/proc/") && event.path.ends_with("/environ")
                           : event.path == decoy_.name;
    return holds && !behaviour::IsOwnStore(*activity_.Find(event.process), event.path);
  }

  void OnFile(const FileEvent& event) {
    if (event.error != 0 || event.process == 0) return;
    const auto copy = files_.find(event.op == Op::kRead ? event.path : event.other);
    if (event.op == Op::kRead) {
      if (IsSource(event) || copy != files_.end()) Reach(holders_, event.process, event.time_ms);
    } else if (event.op == Op::kRename || event.op == Op::kLink) {
      if (copy != files_.end() || event.other == decoy_.name)
        Reach(files_, event.path, event.time_ms);
    } else if (event.op == Op::kWrite || event.op == Op::kCreate || event.op == Op::kTruncate) {
      const bool keeps = event.stored || S_ISFIFO(event.mode) || event.path.starts_with("/memfd:");
      if (keeps && holders_.contains(event.process)) Reach(files_, event.path, event.time_ms);
    }
  }

  void OnProcess(const Process& process) {
    const std::string_view name = behaviour::BaseName(process.exe);
    if (decoy_.kind == model::DataKind::kVariable && process.argv.size() == 1 &&
        (name == "env" || name == "printenv")) {
      Reach(holders_, process.id, process.start_ms);
    }
    const bool has_input = !labs_.contains(process.input_pipe);
    if (const auto parent = holders_.find(process.parent); parent != holders_.end()) {
      // A pipe that no program has as its output is written by the parent itself.
      const bool fed = has_input && !written_.contains(process.input_pipe);
      if (fed || parent->second <= process.start_ms) {
        Reach(holders_, process.id, std::max(parent->second, process.start_ms));
      }
    }
    if (has_input && pipes_.contains(process.input_pipe)) {
      Reach(holders_, process.id, process.start_ms);
    }
    const auto own = holders_.find(process.id);
    if (own == holders_.end() || labs_.contains(process.output_pipe)) return;
    Reach(pipes_, process.output_pipe, own->second);
    if (read_.contains(process.output_pipe)) return;
    // The same holds for reading, as with $(...) in a shell, which forks on the way.
    const Process* up = activity_.Find(process.parent);
    for (int hop = 0; up != nullptr && hop < kMaxHops; ++hop, up = activity_.Find(up->parent)) {
      Reach(holders_, up->id, own->second);
      if (!up->forked && up->output_pipe != process.output_pipe) break;
    }
  }

  const Decoy& decoy_;
  const behaviour::Activity& activity_;
  std::set<uint64_t> labs_, read_, written_;  // Pipes.
  std::map<int, int64_t> holders_;
  std::map<uint64_t, int64_t> pipes_;
  std::map<std::string, int64_t> files_;
  bool grew_ = true;
};

}  // namespace

std::map<int, int64_t> FollowChain(const Decoy& decoy, const behaviour::Activity& activity) {
  return Chain(decoy, activity).Follow();
}

}  // namespace blastcell::detonate
