#include "behaviour/rules/fact.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "behaviour/hosts.h"
#include "behaviour/program.h"
#include "behaviour/rules/patterns.h"
#include "behaviour/rules/proofs.h"
#include "behaviour/rules/routine.h"

namespace blastcell::behaviour {
namespace {

using Op = FileEvent::Op;

const char* Truth(bool value) { return value ? "true" : "false"; }

class FactMaker {
 public:
  FactMaker(const Observations& seen, const FactHandler& handle)
      : seen_(seen),
        activity_(seen.activity),
        handle_(handle),
        names_(seen.network),
        roles_(PackageRoles(activity_)) {
    for (const FileEvent& event : activity_.files) {
      if (event.error == 0 && event.stored && event.op != Op::kRead && event.op != Op::kDelete &&
          event.op != Op::kChmod && event.op != Op::kSymlink) {
        written_.try_emplace(event.path, event.time_ms);
        if (!UnpacksAppImage(event)) not_bundled_.insert(event.path);
      }
      if (event.error == 0 && event.op == Op::kCreate) created_.insert(event.path);
      if (event.error == 0 && event.op == Op::kRename) renamed_.insert(event.other);
    }
    for (const Process& process : activity_.processes)
      children_[process.parent].push_back(process.id);
    for (const auto& [path, file] : seen.changes.files) {
      if (file.change == model::ChangeKind::kDeleted && !file.transient) gone_.insert(path);
    }
  }

  void Run() {
    for (const Process& process : activity_.processes) OnProcess(process);
    for (const FileEvent& event : activity_.files) OnFile(event);
    for (const auto& [path, file] : seen_.changes.files) OnChange(file);
    for (const SocketEvent& event : activity_.sockets) OnSocket(event);
    for (const CallEvent& event : activity_.calls) OnCall(event);
    OnNetwork();
    const auto emit = [this](const Fact& fact) { Emit(fact); };
    ForEachPattern(seen_, emit);
    ForEachProof(seen_, emit);
    if (activity_.most_alive >= 200) {
      handle_({"process_flood",
               0,
               0,
               Cat("had ", activity_.most_alive, " processes at once"),
               {{"Operation", "fork"}}});
    }
  }

 private:
  void Emit(Fact fact) {
    if (const Process* process = activity_.Find(fact.process)) {
      const std::string user = process->euid == 0      ? "root"
                               : process->euid == 1000 ? "user"
                                                       : Cat(process->euid);
      fact.fields.insert(fact.fields.end(),
                         {{"Exe", process->exe},
                          {"Image", process->exe},
                          {"Image", StartedAs(*process)},
                          {"User", user},
                          {"LogonId", Cat(process->uid)},
                          {"ProcessId", Cat(process->pid)},
                          {"CommandLine", Join(process->argv, " ")},
                          {"CurrentDirectory", process->cwd},
                          {"Origin", codec::WordFor(process->origin)},
                          {"Installing", Truth(IsInstalling(roles_[process->id]))}});
      fact.routine = IsRoutine(roles_[process->id], fact);
      if (const Process* parent = activity_.Find(process->parent)) {
        fact.fields.insert(fact.fields.end(), {{"ParentImage", parent->exe},
                                               {"ParentImage", StartedAs(*parent)},
                                               {"ParentProcessId", Cat(parent->pid)},
                                               {"ParentCommandLine", Join(parent->argv, " ")}});
      }
    }
    handle_(fact);
  }

  [[nodiscard]] bool WasWritten(const std::string& path, int64_t by_ms) const {
    const auto found = written_.find(path);
    return found != written_.end() && found->second <= by_ms;
  }

  // What is written before the first socket cannot have been downloaded.
  [[nodiscard]] bool UnpacksAppImage(const FileEvent& event) const {
    return event.process == 1 && event.path.starts_with("/tmp/appimage_extracted_") &&
           (activity_.sockets.empty() || event.time_ms < activity_.sockets[0].time_ms);
  }

  [[nodiscard]] bool WasMoved(const FileChange& file) const {
    if (file.change != model::ChangeKind::kDeleted || file.lost) return false;
    for (Path path = file.path; path.has_relative_path(); path = path.parent_path()) {
      if (renamed_.contains(path)) return true;
    }
    return false;
  }

  // The programs that may share a pipeline with this one: its nearest siblings in time.
  void AddNeighbours(const Process& process, Fact& fact) {
    const std::vector<int>& siblings = children_[process.parent];
    const ptrdiff_t at = std::ranges::lower_bound(siblings, process.id) - siblings.begin();
    for (ptrdiff_t i = std::max<ptrdiff_t>(at - 3, 0); i < std::min(at + 3, std::ssize(siblings));
         ++i) {
      const Process& other = *activity_.Find(siblings[i]);
      if (i != at && !other.forked) fact.fields.emplace_back("NeighbourImage", StartedAs(other));
    }
  }

  void OnProcess(const Process& process) {
    if (process.forked) return;
    const std::string script = ScriptOf(process);
    const bool dropped =
        WasWritten(process.exe, process.start_ms) || WasWritten(script, process.start_ms);
    const bool bundled =
        dropped && !not_bundled_.contains(process.exe) && !not_bundled_.contains(script);
    Fact fact{"process_creation",
              process.id,
              process.start_ms,
              "ran " + Join(process.argv, " "),
              {{"Dropped", Truth(dropped)},
               {"Bundled", Truth(bundled)},
               {"NetworkInput", Truth(process.network_input)},
               {"Script", script}}};
    if (StartedUnderFalseName(process)) {
      fact.fields.emplace_back("Alias", process.argv[0]);
      fact.text = Cat("ran ", process.exe, " as ", Join(process.argv, " "));
    }
    if (process.network_input) fact.text += " with a socket as its input";
    if (script == "-") AddNeighbours(process, fact);
    Emit(std::move(fact));
  }

  void OnFile(const FileEvent& event) {
    Fact fact{"file_write",
              event.process,
              event.time_ms,
              Describe(event),
              {{"TargetFilename", event.path},
               {"Operation", codec::WordFor(event.op)},
               {"Result", event.error == 0         ? "done"
                          : IsRefusal(event.error) ? "refused"
                                                   : "failed"},
               {"Dropped", Truth(WasWritten(event.path, event.time_ms))},
               {"Created", Truth(created_.contains(event.path))},
               {"Sample", Truth(event.path == seen_.sample_path)},
               {"LinkTarget", event.other}}};
    AddMode(event.mode, fact);
    if (event.op == Op::kRead) {
      fact.category = "file_access";
      fact.fields.emplace_back("Silent", Truth(seen_.silent));
      AddReader(event, fact);
    }
    if (event.op == Op::kDelete) fact.category = "file_delete";
    Emit(fact);
    if (event.op == Op::kCreate || event.op == Op::kRename || event.op == Op::kTruncate) {
      fact.category = "file_event";
      Emit(std::move(fact));
    }
  }

  void AddReader(const FileEvent& event, Fact& fact) const {
    const Process* process = activity_.Find(event.process);
    if (process == nullptr || event.path.starts_with("/usr/")) return;
    fact.fields.emplace_back("OwnStore", Truth(IsOwnStore(*process, event.path)));
    // The trace has the path that /proc/self leads to.
    const std::string own = Cat("/proc/", process->pid, '/');
    if (!event.path.starts_with(own)) return;
    fact.fields.emplace_back("TargetFilename", "/proc/self/" + event.path.substr(own.size()));
  }

  static void AddMode(uint32_t mode, Fact& fact) {
    if (S_ISBLK(mode)) fact.fields.emplace_back("Mode", "block-device");
    if (S_ISDIR(mode)) fact.fields.emplace_back("Mode", "folder");
    if (S_ISREG(mode) && (mode & 0111) != 0) fact.fields.emplace_back("Mode", "executable");
    if (S_ISREG(mode) && (mode & S_ISUID) != 0) fact.fields.emplace_back("Mode", "setuid");
  }

  void OnChange(const FileChange& file) {
    if (!file.on_disk) return;
    Fact fact{"disk_change",
              file.process,
              file.time_ms,
              Cat(codec::WordFor(file.change), ' ', file.path),
              {{"TargetFilename", file.path},
               {"Operation", codec::WordFor(file.change)},
               {"Sample", Truth(file.path == seen_.sample_path)},
               {"Random", Truth(file.random)},
               {"Preserved", Truth(file.preserved || WasMoved(file))},
               {"Empty", Truth(file.size == 0)},
               {"Added", file.added},
               {"Removed", file.removed},
               {"LinkTarget", file.target}}};
    for (const model::ChangeAspect aspect : file.aspects) {
      fact.fields.emplace_back("Aspect", codec::WordFor(aspect));
    }
    AddMode(file.mode, fact);
    const bool rewritten = std::ranges::count(file.aspects, model::ChangeAspect::kContent) != 0;
    const bool is_new = rewritten || file.change == model::ChangeKind::kCreated;
    const bool old_time = file.mtime && *file.mtime < seen_.started_at / 1000 - 60;
    fact.fields.emplace_back("Backdated", Truth(is_new && old_time && S_ISREG(file.mode)));
    // As when notes.txt gives way to notes.txt.locked or notes.locked.
    const std::string stem = file.path.substr(0, file.path.rfind('.'));
    const auto next = gone_.lower_bound(stem);
    const bool succeeds = next != gone_.end() && (*next == stem || next->starts_with(stem + '.'));
    fact.fields.emplace_back("Replaces", Truth(rewritten || (is_new && succeeds)));
    Emit(std::move(fact));
  }

  void OnSocket(const SocketEvent& event) {
    // UDP has no call to listen: a socket with a port of the program's choice does so.
    const bool binds = event.action == model::SocketAction::kBind;
    const bool listens =
        event.action == model::SocketAction::kListen ||
        (binds && event.protocol == model::SocketProtocol::kUdp && event.port != 0);
    const bool is_unix = event.protocol == model::SocketProtocol::kUnix;
    if (is_unix && event.action == model::SocketAction::kConnect) {
      OnCall({event.process, event.time_ms, "connect", event.address});
    }
    if (is_unix || (binds && !listens)) return;
    Emit({listens ? "network_listen" : "network_connection",
          event.process,
          event.time_ms,
          listens ? Cat("listened on ", codec::WordFor(event.protocol), " port ", event.port)
                  : Cat("contacted ", names_.Of(event.address), " on ",
                        codec::WordFor(event.protocol), " port ", event.port),
          {{"DestinationIp", event.address},
           {"DestinationPort", Cat(event.port)},
           {"Destination", Cat(event.address, ' ', event.port)},
           {"DestinationHostname", names_.Of(event.address)},
           {"Protocol", codec::WordFor(event.protocol)},
           {"Initiated", Truth(!listens)},
           {"Outbound", Truth(event.LeavesGuest())}}});
  }

  void OnCall(const CallEvent& event) {
    Fact fact{"system_call",
              event.process,
              event.time_ms,
              Describe(event),
              {{"Operation", event.name},
               {"Argument", Cat(event.argument)},
               {"TargetFilename", event.text},
               {"Dropped", Truth(WasWritten(event.text, event.time_ms))},
               {"Result", event.error == 0         ? "done"
                          : IsRefusal(event.error) ? "refused"
                                                   : "failed"},
               {"Attribute", event.attribute}}};
    if (event.name.ends_with("init_module")) fact.fields.emplace_back("Stock", Truth(stock_));
    if (event.name == "set_name") fact.fields.emplace_back("Alias", event.text);
    for (int bit = 0; bit < 32 && !event.attribute.empty(); ++bit) {
      if ((event.argument >> bit & 1) != 0) fact.fields.emplace_back("Capability", Cat(bit));
    }
    Emit(std::move(fact));
  }

  void OnNetwork() {
    const auto since_start = [&](const model::TrafficEntry& entry) {
      return std::max<int64_t>(entry.time_ms - seen_.started_at, 0);
    };
    for (const model::Lookup& lookup : seen_.network.dns) {
      handle_({"dns_query",
               0,
               since_start(lookup),
               "looked up " + lookup.name,
               {{"QueryName", lookup.name}}});
    }
    for (const model::Connection& entry : seen_.network.connections) {
      const std::string& data = entry.data_preview;
      handle_({"conversation",
               0,
               since_start(entry),
               Cat("talked to ", HostOf(entry), " on port ", entry.port, data.empty() ? "" : ": ",
                   data),
               {{"Service", entry.service}, {"Data", data}}});
    }
  }

  const Observations& seen_;
  const Activity& activity_;
  const FactHandler& handle_;
  const HostNames names_;
  const std::vector<PackageRole> roles_;
  const bool stock_ = LoadsOnlyStockModules(activity_);
  std::map<std::string, int64_t> written_;
  std::set<std::string> not_bundled_;
  std::map<int, std::vector<int>> children_;
  std::set<std::string> created_;
  std::set<std::string> renamed_;
  std::set<std::string> gone_;
};

}  // namespace

std::string_view Fact::Value(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &decltype(fields)::value_type::first);
  return found == fields.end() ? std::string_view() : found->second;
}

void ForEachFact(const Observations& seen, const FactHandler& handle) {
  FactMaker(seen, handle).Run();
}

}  // namespace blastcell::behaviour
