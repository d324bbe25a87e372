#include "jobs/triage/judge/reach.h"

#include <re2/re2.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "behaviour/program.h"
#include "behaviour/rules/fact.h"
#include "jobs/triage/judge/errors.h"
#include "protocol/addresses.h"
#include "report/terminal.h"

namespace blastcell::triage {
namespace {

using behaviour::FileEvent;
using behaviour::Process;
using behaviour::SocketEvent;

constexpr int kDnsPort = 53;
constexpr size_t kMaxPortsShown = 5;

std::string Shown(std::string_view text) {
  return Printable(report::Shorten(std::string(text), 200));
}

// Such programs look at a file without running it.
bool OnlyLooks(const Process& process) {
  return behaviour::IsOneOf(
      behaviour::BaseName(process.invoked),
      {"cat", "cp", "grep", "head", "tail", "file", "strings", "md5sum", "sha256sum", "wc"});
}

class Judge {
 public:
  Judge(const TargetParts& target, const Oracle& oracle, const Witness& seen)
      : target_(target), oracle_(oracle), seen_(seen), uses_(seen.activity.processes.size() + 1) {
    FindUses();
  }

  [[nodiscard]] Reach Conclude() const {
    Reach reach{.reached = How()};
    std::optional<FatalError> error = FindFatalError(seen_.poc.errors);
    // A pipe or a wrapper may hide the status. A warning names no exception.
    static const RE2 kNamesException("Error|Exception", RE2::Latin1);
    if (error && seen_.poc.status == 0 && !RE2::PartialMatch(error->message, kNamesException))
      error.reset();
    if (error) reach.error = error->message;
    if (!reach.reached) {
      reach.miss_doubt = Cat("the PoC did not reach the target: ", WhyNot());
      if (const std::string words = LastWords(); !words.empty())
        reach.miss_doubt += ". It said: " + words;
    } else if (oracle_.http_status && !seen_.poc.http_status) {
      reach.miss_doubt = "the lab saw no HTTP answer; with TLS, have the PoC print its headers";
    } else if (error && !IsTargetsError(*error) && !IsServicesAnswer(*error)) {
      reach.miss_doubt =
          "the PoC died outside the target's code, or on loading it: " + error->message;
    } else if (const std::string name = FindMissingName(seen_.poc.output);
               !error && !name.empty() && !target_.own_service) {
      reach.miss_doubt = "the PoC uses a name that this version lacks: " + name;
    } else if (const std::string usage = FindUsage(seen_.poc.output);
               !usage.empty() && !target_.own_service) {
      reach.miss_doubt = Cat("a command was given the wrong arguments: ", usage);
    } else if (error && (IsServicesAnswer(*error) || IsProgrammingError(error->message))) {
      reach.unproven_doubt = "it died of an error: " + error->message;
    } else if (const std::string refusal = EarlyRefusal(); !refusal.empty()) {
      reach.unproven_doubt = refusal;
    } else if (const std::string host = OnlyLookedUp(); !host.empty()) {
      reach.unproven_doubt =
          Cat(host, " was looked up, but not called; if that is enough, use the oracle `dns`");
    }
    reach.hit_doubt = WhyNotTheTargets();
    return reach;
  }

 private:
  // How a process has to do with the target.
  enum class Use { kNone, kLoads, kRuns };

  void FindUses() {
    for (const FileEvent& event : seen_.activity.files) {
      const Process* process = seen_.activity.Find(event.process);
      if (process == nullptr || event.op != FileEvent::Op::kRead || event.error != 0 ||
          OnlyLooks(*process) || seen_.has_peer || !target_.Has(event.path)) {
        continue;
      }
      uses_[event.process] = Use::kLoads;
      if (!first_use_ && process->origin == model::ProcessOrigin::kSample) {
        first_use_ = {event.time_ms, "it loaded " + Shown(event.path)};
      }
    }
    for (const Process& process : seen_.activity.processes) {
      const bool is_pocs = process.origin == model::ProcessOrigin::kSample;
      const bool runs = !seen_.has_peer &&
                        (target_.Has(process.exe) || target_.Has(behaviour::ScriptOf(process)));
      Use& use = uses_[process.id];
      use = runs || !is_pocs ? Use::kRuns : std::max(use, uses_[process.parent]);
      if (runs && is_pocs && (!first_use_ || process.start_ms <= first_use_->first)) {
        first_use_ = {process.start_ms, "it ran " + Shown(process.invoked)};
      }
    }
  }

  [[nodiscard]] bool IsPocs(int process) const {
    const Process* found = seen_.activity.Find(process);
    return found != nullptr && found->origin == model::ProcessOrigin::kSample;
  }

  // Whether it goes to the target's machine, and not to the fake internet.
  [[nodiscard]] bool GoesToTarget(const SocketEvent& event) const {
    using enum model::SocketAction;
    if (!IsPocs(event.process) || (event.action != kConnect && event.action != kSend) ||
        event.protocol == model::SocketProtocol::kUnix) {
      return false;
    }
    if (!seen_.has_peer) return !event.LeavesGuest() || event.address == network::kGuestAddress;
    return std::ranges::any_of(seen_.traffic.connections, [&](const model::Connection& call) {
      return call.name == "target" && call.address == event.address;
    });
  }

  [[nodiscard]] std::optional<std::string> Request() const {
    std::set<std::string_view> written;
    for (const SocketEvent& event : seen_.activity.sockets) {
      if (GoesToTarget(event) && target_.ports.contains(event.port)) {
        return Cat("it called the target's port ", event.port);
      }
      if (IsPocs(event.process) && !seen_.has_peer && target_.sockets.contains(event.address)) {
        return "it called the target's socket " + Shown(event.address);
      }
    }
    for (const FileEvent& event : seen_.activity.files) {
      if (event.error != 0 || !event.stored || event.process == 0 || seen_.has_peer) continue;
      if (IsPocs(event.process) && event.op != FileEvent::Op::kRead) written.insert(event.path);
      if (!IsPocs(event.process) && written.contains(event.path)) {
        return "a service opened its file " + Shown(event.path);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> How() const {
    if (seen_.kernel_died && !seen_.has_peer) return "the kernel crashed";
    if (std::optional<std::string> request = Request()) return request;
    // Its client may be among its files, and still call the wrong port.
    if (target_.own_service && (!target_.ports.empty() || !target_.sockets.empty()))
      return std::nullopt;
    if (first_use_) return first_use_->second;
    const auto signals = [&](const behaviour::CallEvent& call) {
      return call.name == "signal" && IsPocs(call.process);
    };
    if (target_.own_service && std::ranges::any_of(seen_.activity.calls, signals))
      return "it signalled a service";
    if (target_.everywhere && !seen_.has_peer) return "it ran on the target's system";
    return std::nullopt;
  }

  [[nodiscard]] std::string PortsOfTarget() const {
    std::vector<std::string> ports;
    for (const int port : target_.ports) {
      if (ports.size() < kMaxPortsShown) ports.push_back(Cat(port));
    }
    return Join(ports, ", ");
  }

  // With the likely mend.
  [[nodiscard]] std::string WhyNot() const {
    if (target_.empty()) return "[target] installs nothing";
    for (const SocketEvent& event : seen_.activity.sockets) {
      if (!target_.ports.empty() && GoesToTarget(event) && event.port != 0) {
        return Cat("it called port ", event.port, ", and the target listens on ", PortsOfTarget());
      }
    }
    for (const model::Connection& call : seen_.traffic.connections) {
      if (target_.ports.empty() || call.port == kDnsPort) continue;
      const std::string host = Shown(call.name.empty() ? call.address : call.name);
      const bool is_web = call.port == 80 || call.port == 443;
      const std::string from =
          !is_web ? Cat(host, ':', call.port) : Cat(call.tls ? "https://" : "http://", host);
      return Cat("it called ", host, "; add replace = { \"", from, "\" = \"",
                 is_web ? "http://" : "",
                 seen_.has_peer ? "target:" : "localhost:", *target_.ports.begin(), "\" }");
    }
    if (std::string refusal = EarlyRefusal(); !refusal.empty()) return refusal;
    static const RE2 kAsks(R"(EOFError|NoSuchElementException|[?:>] *\z)", RE2::Latin1);
    static const RE2 kWantsRoot(R"((?i)\b(root|sudo|superuser)\b)", RE2::Latin1);
    if (!FindUsage(seen_.poc.output).empty())
      return "it printed its usage; give its arguments in `command`";
    if (RE2::PartialMatch(seen_.poc.output, kAsks))
      return "it seems to ask for input; give that in `answers`";
    if (RE2::PartialMatch(LastWords(), kWantsRoot))
      return "it seems to need root; set user = \"root\"";
    return target_.own_service && !target_.ports.empty() ? "it did not call port " + PortsOfTarget()
                                                         : "it used none of the target's files";
  }

  [[nodiscard]] std::string LastWords() const {
    const std::string_view output = Trim(seen_.poc.output);
    return Shown(output.substr(output.rfind('\n') + 1));
  }

  // One that comes later may be the PoC's test for its success.
  [[nodiscard]] std::string EarlyRefusal() const {
    const auto is_early = [&](const auto& event) {
      return behaviour::IsRefusal(event.error) && IsPocs(event.process) &&
             uses_[event.process] == Use::kNone &&
             (!first_use_ || event.time_ms < first_use_->first);
    };
    constexpr char kMend[] = "; set user = \"root\" if it needs that";
    for (const FileEvent& event : seen_.activity.files) {
      if (is_early(event) && event.path.find("/__pycache__") == std::string::npos &&
          !event.path.starts_with("/proc/")) {
        return Cat("it ", Shown(Describe(event)), kMend);
      }
    }
    const auto call = std::ranges::find_if(seen_.activity.calls, is_early);
    return call == seen_.activity.calls.end() ? "" : Cat("it ", Shown(Describe(*call)), kMend);
  }

  // The innermost frame that is not a third party's decides.
  [[nodiscard]] bool IsTargetsError(const FatalError& error) const {
    const auto loads_target = [&](const Frame& frame) {
      return frame.loading && target_.Has(frame.place);
    };
    if (seen_.has_peer || std::ranges::any_of(error.frames, loads_target)) return false;
    for (const Frame& frame : error.frames) {
      if (frame.place.starts_with(Cat(kPocFolder, '/'))) return false;
      if (target_.Has(frame.place) || (target_.everywhere && target_.files.empty() &&
                                       frame.place.starts_with('/') && !target_.own_service))
        return true;
      // A Java class. The PoC's is the one that was started.
      if (frame.place.find('/') == std::string::npos && !frame.place.starts_with('<') &&
          error.message.find("Exception") != std::string::npos) {
        return frame.place.substr(0, frame.place.find('$')) != error.frames.back().place;
      }
    }
    return false;
  }

  // A client library raises when the service refuses a request.
  [[nodiscard]] bool IsServicesAnswer(const FatalError& error) const {
    static const RE2 kRefusal(R"(HTTPError|HTTPStatusError|status code \d|response code: \d)",
                              RE2::Latin1);
    return RE2::PartialMatch(error.message, kRefusal) && Request();
  }

  [[nodiscard]] std::string OnlyLookedUp() const {
    if (!oracle_.callback || seen_.traffic.callbacks.empty()) return "";
    const model::CallbackRecord& record = seen_.traffic.callbacks[0];
    return record.reached || record.lookups.empty() ? "" : record.host;
  }

  [[nodiscard]] std::string WhyNotTheTargets() const {
    if (seen_.has_peer || (target_.everywhere && !target_.own_service)) return "";
    const auto is_targets = [&](int process) {
      return process != 0 && uses_[process] != Use::kNone;
    };
    const auto only_the_poc = [&](const std::function<bool(const SocketEvent&)>& counts) {
      bool any = false;
      for (const SocketEvent& event : seen_.activity.sockets) {
        if (!event.LeavesGuest() || !counts(event)) continue;
        if (is_targets(event.process)) return false;
        any = true;
      }
      return any;
    };
    const auto calls_listener = [&](const SocketEvent& event) {
      return std::ranges::any_of(seen_.traffic.connections, [&](const model::Connection& call) {
        return std::ranges::count(seen_.traffic.callbacks[0].connections, call.id) > 0 &&
               call.address == event.address && std::cmp_equal(call.port, event.port);
      });
    };
    if (oracle_.callback && !seen_.traffic.callbacks.empty() && only_the_poc(calls_listener)) {
      return "it was the PoC that called the listener, and not the target";
    }
    if (oracle_.dns &&
        only_the_poc([](const SocketEvent& event) { return event.port == kDnsPort; })) {
      return "it was the PoC that looked the name up, and not the target";
    }
    const auto hangs = [&](const Process& process) {
      const bool alive = !process.end_ms || process.wait_status == SIGKILL;
      return alive && (uses_[process.id] == Use::kRuns ||
                       (uses_[process.id] == Use::kLoads && seen_.busy.contains(process.pid)));
    };
    if (oracle_.hang && !target_.own_service && target_.ports.empty() && seen_.poc.timed_out &&
        std::ranges::none_of(seen_.activity.processes, hangs)) {
      return "it was the PoC that waited, while nothing of the target was at work";
    }
    return "";
  }

  const TargetParts& target_;
  const Oracle& oracle_;
  const Witness& seen_;
  std::vector<Use> uses_;                                     // By process.
  std::optional<std::pair<int64_t, std::string>> first_use_;  // Its time, and what it was.
};

}  // namespace

bool TargetParts::Has(const std::string& path) const {
  // Debian's /bin and /lib are links into /usr.
  if (files.contains(path) || files.contains("/usr" + path)) return true;
  // Python may read only a module's compiled copy.
  std::string source = path;
  static const RE2 kCompiled(R"(__pycache__/([^/.]+)\.[^/]*pyc$)", RE2::Latin1);
  return RE2::Replace(&source, kCompiled, "\\1.py") && files.contains(source);
}

Reach JudgeReach(const TargetParts& target, const Oracle& oracle, const Witness& seen) {
  return Judge(target, oracle, seen).Conclude();
}

}  // namespace blastcell::triage
