#include "jobs/detonate/output/members.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/recorder.h"
#include "report/envelope.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

constexpr size_t kMaxFiles = 25'000;
constexpr size_t kMaxSockets = 10'000;
constexpr size_t kMaxRefusals = 100;

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
Json Id(int process) { return process == 0 ? Json() : Json(process); }

Json ToJson(const Run& run) {
  return {{"ending", run.ending},         {"exit_code", OrNull(run.exit_code)},
          {"signal", OrNull(run.signal)}, {"stdout", ValidUtf8(run.out)},
          {"stderr", ValidUtf8(run.err)}, {"duration_ms", run.duration_ms}};
}

Json ToJson(const Process& process) {
  Json argv = Json::array();
  for (const std::string& word : process.argv) argv.push_back(ValidUtf8(word));
  Json entry = {{"id", process.id},
                {"parent", Id(process.parent)},
                {"pid", process.pid},
                {"uid", process.uid},
                {"euid", process.euid},
                {"exe", ValidUtf8(process.exe)},
                {"argv", std::move(argv)},
                {"cwd", ValidUtf8(process.cwd)},
                {"origin", process.origin},
                {"forked", process.forked},
                {"start_ms", process.start_ms},
                {"end_ms", OrNull(process.end_ms)}};
  if (const auto status = process.wait_status) {
    entry[WIFEXITED(*status) ? "exit_code" : "signal"] =
        WIFEXITED(*status) ? WEXITSTATUS(*status) : WTERMSIG(*status);
  }
  if (process.argv_cut) entry["argv_cut"] = true;
  if (!process.emulator.empty()) entry["emulator"] = ValidUtf8(process.emulator);
  return entry;
}

Json ToJson(const FileChange& file) {
  const bool plain = S_ISREG(file.mode) || (file.mode & S_IFMT) == 0;
  Json entry = {{"path", ValidUtf8(file.path)},
                {"change", ValidUtf8(file.change)},
                {"sha256", file.content ? Json(file.content->sha256) : Json()},
                {"type", plain                ? "file"
                         : S_ISDIR(file.mode) ? "folder"
                         : S_ISLNK(file.mode) ? "link"
                                              : "special"},
                {"source", file.on_disk ? "disk" : "trace"},
                {"transient", file.transient},
                {"process", Id(file.process)}};
  if (file.process != 0) entry["time_ms"] = file.time_ms;
  if (file.content) entry["stored"] = file.content->name;
  if (file.size) entry["size"] = *file.size;
  if ((file.mode & 07777) != 0) entry["mode"] = fmt::format("{:04o}", file.mode & 07777);
  if (file.uid) entry["uid"] = *file.uid;
  if (file.mtime)
    entry["mtime"] = FormatTime(std::clamp<int64_t>(*file.mtime, 0, INT32_MAX) * 1000);
  if (!file.aspects.empty()) entry["aspects"] = file.aspects;
  if (!file.target.empty()) entry["target"] = ValidUtf8(file.target);
  return entry;
}

Json ToJson(const SocketEvent& event) {
  return {{"process", Id(event.process)}, {"action", event.action},
          {"protocol", event.protocol},   {"address", ValidUtf8(event.address)},
          {"port", event.port},           {"count", event.count},
          {"time_ms", event.time_ms}};
}

void AddRefusals(Json& report, const Activity& activity) {
  Json list = Json::array();
  std::set<std::string> listed;
  const auto add = [&](const auto& event) {
    if (!IsRefusal(event.error)) return;
    const std::string text = ValidUtf8(Describe(event));
    if (listed.insert(text).second && list.size() < kMaxRefusals)
      list.push_back({{"process", Id(event.process)}, {"text", text}});
  };
  std::ranges::for_each(activity.calls, add);
  std::ranges::for_each(activity.files, add);
  if (listed.size() > list.size()) {
    AddNote(report,
            Cat("only the first ", list.size(), " of ", listed.size(), " refusals are listed"));
  }
  report["refusals"] = std::move(list);
}

void AddProblems(Json& report, const Activity& activity) {
  if (activity.lost_events > 0) {
    report::MarkIncomplete(report, Cat(activity.lost_events, " events were lost in the guest"));
  }
  if (activity.dropped_events > 0) {
    report::MarkIncomplete(
        report, Cat(activity.dropped_events, " events were cut, past the caps of ",
                    Recorder::kMaxProcesses, " processes, ", Recorder::kMaxEvents, " events and ",
                    FormatSize(Recorder::kMaxTextBytes), " of text"));
  }
  for (const CallEvent& call : activity.calls) {
    if (call.error == ENOSPC) report::MarkIncomplete(report, "the sample ran out of disk space");
  }
}

// Appends the entries of another link's lists, each with `mark` set.
void AddTraffic(Json& network, const Json& more, const char* mark) {
  for (const auto& [name, list] : more.items()) {
    if (!list.is_array()) continue;
    for (Json entry : list) {
      if (!entry.is_object()) continue;
      entry[mark] = true;
      network[name].push_back(std::move(entry));
    }
  }
}

}  // namespace

Json EmptyReport() {
  Json report = report::NewReport("detonation");
  report["sample"] = Json::object();
  report["verdict"] = "inconclusive";
  for (const char* name : {"reasons", "suggestions", "notes", "signatures"})
    report[name] = Json::array();
  report["run"] = ToJson(Run());
  for (const char* name : {"processes", "files", "sockets", "refusals", "iocs"})
    report[name] = Json::array();
  for (const char* name : {"dns", "connections", "http", "smtp", "irc", "tls_failures"}) {
    report["network"][name] = Json::array();
  }
  return report;
}

void AddNote(Json& report, std::string_view note) { report["notes"].push_back(ValidUtf8(note)); }

void AppendNetwork(Json& network, const Json& later) { AddTraffic(network, later, "after_reboot"); }

void PrependNetwork(Json& network, const Json& earlier) {
  Json whole = Json::object();
  AddTraffic(whole, earlier, "before_fork");
  for (auto& [name, list] : whole.items()) {
    for (const Json& entry : Member(network, name)) list.push_back(entry);
    network[name] = std::move(list);
  }
}

void AddBehaviour(Json& report, const Run& run, const Activity& activity, const Changes& changes) {
  report["run"] = ToJson(run);
  for (const std::string& problem : run.problems) report::MarkIncomplete(report, problem);
  for (const std::string& problem : changes.problems) report::MarkIncomplete(report, problem);
  for (const std::string& note : run.notes) AddNote(report, note);
  AddProblems(report, activity);
  const auto fill = [&](const char* name, size_t count, size_t limit, const auto& entry) {
    if (count > limit)
      report::MarkIncomplete(report,
                             Cat("the list of ", name, " was cut at ", limit, " of ", count));
    Json& list = report[name];
    for (size_t i = 0; i < std::min(count, limit); ++i) list.push_back(ToJson(entry(i)));
  };
  const std::vector<const FileChange*> files = changes.All();
  fill("processes", activity.processes.size(), SIZE_MAX,
       [&](size_t i) { return activity.processes[i]; });
  fill("files", files.size(), kMaxFiles, [&](size_t i) { return *files[i]; });
  fill("sockets", activity.sockets.size(), kMaxSockets,
       [&](size_t i) { return activity.sockets[i]; });
  AddRefusals(report, activity);
  if (changes.unkept > 0)
    AddNote(report, Cat("the content of at least ", report::Count(changes.unkept, "file"),
                        " was not kept"));
  report["trace"] = {{"events", activity.events},
                     {"lost", activity.lost_events},
                     {"cut", activity.dropped_events},
                     {"skipped_ms", activity.skipped_ms}};
}

}  // namespace blastcell::detonate
