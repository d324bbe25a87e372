#include "server/compat/cape/report.h"

#include <set>

#include "base/clock.h"
#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "behaviour/activity.h"
#include "codec/json.h"
#include "engine/network/internet.h"
#include "jobs/detonate/judge/iocs.h"

namespace blastcell::cape {
namespace {

// Stands for an address that the lab made up, where one is needed. Assemblyline drops a request
// that has no `dst`, and takes this range for a fake internet's.
constexpr char kNowhere[] = "192.0.2.1";

int64_t StartOf(const detonate::Report& run) {
  return ParseTime(run.environment.clock_start.value_or("")).value_or(0);
}

Json CapeSignature(const std::string& name, const std::string& description, int severity,
                   Json data) {
  return {{"name", name},
          {"description", description},
          {"severity", severity},
          {"weight", 1},
          {"confidence", 100},
          {"data", std::move(data)},
          {"categories", Json::array()},
          {"families", Json::array()},
          {"references", Json::array()},
          {"ttps", Json::array()}};
}

Json CapeSignatures(const detonate::Report& report) {
  Json list = Json::array();
  for (const model::Signature& ours : report.signatures) {
    Json data = Json::array();
    for (const model::SignatureMatch& match : ours.evidence)
      data.push_back({{"evidence", match.text}});
    const int severity = ours.severity == model::Severity::kHigh     ? 3
                         : ours.severity == model::Severity::kMedium ? 2
                                                                     : 1;
    Json& theirs = list.emplace_back(CapeSignature(ours.id, ours.title, severity, data));
    if (!ours.tactic.empty()) theirs["categories"].push_back(ours.tactic);
    theirs["ttps"] = ours.attack;
  }
  // CAPE has no such verdict, and an empty list would read as a clean sample.
  if (report.verdict == detonate::Verdict::kInconclusive) {
    Json data = Json::array();
    for (const std::string& reason : report.reasons) data.push_back({{"reason", reason}});
    list.push_back(CapeSignature("inconclusive",
                                 "The run does not show that the sample is harmless", 1, data));
  }
  return list;
}

Json CapeCall(const std::string& api, const char* category, const std::string& timestamp,
              const std::vector<std::pair<const char*, std::string>>& arguments) {
  Json list = Json::array();
  for (const auto& [name, value] : arguments) list.push_back({{"name", name}, {"value", value}});
  return {{"api", api}, {"category", category}, {"timestamp", timestamp}, {"arguments", list}};
}

// Clients read a time such as "2031-04-05 06:07:08,009".
std::string Moment(const detonate::Report& run, int64_t offset_ms) {
  const std::string iso = FormatTime(StartOf(run) + offset_ms);
  return Cat(CapeTime(iso), ',', iso.substr(20, 3));
}

// CAPE has one entry for each pid, where we have one for each program that the pid ran.
void AddProcesses(const detonate::Report& run, Json& behavior) {
  std::map<uint32_t, Json> by_pid;
  const auto pid_of = [&](int id) { return id == 0 ? 1 : run.processes.at(id - 1).pid; };
  for (const model::Process& process : run.processes) {
    const std::string line = Join(process.argv, " ");
    const std::string started = Moment(run, process.start_ms);
    Json& entry = by_pid[process.pid];
    if (entry.is_null()) {
      entry = {{"process_id", process.pid},
               {"parent_id", pid_of(process.parent.value_or(0))},
               {"first_seen", started},
               {"calls", Json::array()}};
    }
    entry.update({{"process_name", behaviour::BaseName(process.exe)},
                  {"module_path", process.exe},
                  {"environ", {{"CommandLine", line}}}});
    if (process.forked) continue;
    entry["calls"].push_back(CapeCall("execve", "process", started, {{"CommandLine", line}}));
    behavior["summary"]["executed_commands"].push_back(line);
  }
  const auto add = [&](const std::optional<int>& process, Json call) {
    if (process) by_pid[pid_of(*process)]["calls"].push_back(std::move(call));
  };
  for (const model::FileChange& file : run.files) {
    const bool deleted = file.change == model::ChangeKind::kDeleted;
    add(file.process, CapeCall(deleted ? "unlink" : "write", "filesystem",
                               Moment(run, file.time_ms.value_or(0)), {{"FileName", file.path}}));
    behavior["summary"][deleted ? "delete_files" : "write_files"].push_back(file.path);
  }
  const std::set<std::string> made_up = detonate::MadeUpAddresses(run.traffic());
  for (const model::SocketUse& socket : run.sockets) {
    const std::string address = made_up.contains(socket.address) ? kNowhere : socket.address;
    add(socket.process,
        CapeCall(codec::WordFor(socket.action), "network", Moment(run, socket.time_ms),
                 {{"ip", address}, {"port", Cat(socket.port)}}));
  }
  for (auto& [pid, entry] : by_pid) behavior["processes"].push_back(std::move(entry));
}

// Past this depth, children stand beside their parent, since clients walk the tree by recursion.
constexpr int kMaxTreeDepth = 20;

Json CapeProcessTree(const Json& processes) {
  Json roots = Json::array();
  std::map<int64_t, std::pair<Json::json_pointer, int>> places;  // Of each pid's children.
  for (const Json& process : processes) {
    const auto parent = places.find(Integer(process, "parent_id"));
    const auto [list, depth] =
        parent != places.end() ? parent->second : std::pair(Json::json_pointer(), 0);
    roots[list].push_back({{"name", process["process_name"]},
                           {"pid", process["process_id"]},
                           {"parent_id", process["parent_id"]},
                           {"module_path", process["module_path"]},
                           {"environ", process["environ"]},
                           {"threads", Json::array()},
                           {"children", Json::array()}});
    places[Integer(process, "process_id")] = {
        depth < kMaxTreeDepth ? list / (roots[list].size() - 1) / "children" : list, depth + 1};
  }
  return roots;
}

// Addresses that the lab made up are left out, since clients take each one for an indicator.
void AddTraffic(const detonate::Report& run, Json& theirs) {
  const model::Traffic& ours = run.traffic();
  const int64_t start = StartOf(run);
  for (const model::Lookup& entry : ours.dns) {
    theirs["dns"].push_back(
        {{"request", entry.name}, {"type", entry.type}, {"answers", Json::array()}});
  }
  for (const model::Connection& entry : ours.connections) {
    if (entry.protocol == model::Transport::kIcmp || entry.address_made_up ||
        entry.service == "dns") {
      continue;
    }
    theirs[codec::WordFor(entry.protocol)].push_back({{"src", network::kGuestAddress},
                                                      {"sport", entry.source_port},
                                                      {"dst", entry.address},
                                                      {"dport", entry.port},
                                                      {"time", (entry.time_ms - start) / 1000.0}});
  }
  std::map<std::pair<uint64_t, uint64_t>, std::string> chosen;  // By the ports at both ends.
  for (const model::Connection& entry : ours.connections) {
    if (!entry.address_made_up) chosen[{entry.source_port, entry.port}] = entry.address;
  }
  for (const model::HttpExchange& entry : ours.http) {
    const auto address = chosen.find({entry.source_port, entry.port});
    const char* scheme = entry.tls ? "https" : "http";
    theirs[scheme].push_back(
        {{"count", 1},
         {"host", entry.host},
         {"dst", address != chosen.end() ? address->second : kNowhere},
         {"port", entry.port},
         {"uri", Cat(scheme, "://", entry.host, entry.path)},
         {"method", entry.method},
         {"path", entry.path},
         {"user-agent", entry.user_agent},
         {"body", entry.body_preview},
         {"data", Cat(entry.method, ' ', entry.path, " HTTP/1.1\r\n", entry.headers)}});
  }
}

Json EmptyLists(std::initializer_list<const char*> names) {
  Json lists;
  for (const char* name : names) lists[name] = Json::array();
  return lists;
}

Json CapeInfo(const detonate::Report& report, const Task& task) {
  const auto seconds = [](const std::optional<std::string>& time) {
    std::string text = time.value_or("");
    if (text.size() > 10) text[10] = 'T';
    return ParseTime(text).value_or(0) / 1000;
  };
  return {{"id", task.id},
          {"version", Version()},
          {"category", "file"},
          {"started", codec::ToJson(task.started_on)},
          {"ended", codec::ToJson(task.completed_on)},
          {"duration", seconds(task.completed_on) - seconds(task.started_on)},
          {"package", task.package},
          {"custom", task.custom},
          {"route", task.route},
          {"timeout", report.run.ending == model::RunEnding::kTimedOut},
          {"machine",
           {{"name", task.machine},
            {"label", task.machine},
            {"platform", "linux"},
            {"manager", report.environment.vmm.value_or("")}}}};
}

}  // namespace

std::string CapeTime(const std::string& iso_time) {
  return iso_time.size() < 19 ? "" : Cat(iso_time.substr(0, 10), ' ', iso_time.substr(11, 8));
}

Json AsCape(const detonate::Report& report, const Task& task, const std::string& verdict) {
  using detonate::IocType;
  Json network =
      EmptyLists({"dns", "tcp", "udp", "http", "https", "http_ex", "https_ex", "domains", "hosts"});
  for (const detonate::Report* run : report.WithAllParts()) AddTraffic(*run, network);
  for (const detonate::Ioc& ioc : report.iocs) {
    if (ioc.type == IocType::kDomain) {
      network["domains"].push_back({{"domain", ioc.value}, {"ip", ""}});
    } else if (ioc.type == IocType::kIpv4 || ioc.type == IocType::kIpv6) {
      network["hosts"].push_back({{"ip", ioc.value}, {"hostname", ""}});
    }
  }
  Json behavior = EmptyLists({"processes"});
  behavior["summary"] = EmptyLists({"executed_commands", "write_files", "delete_files"});
  AddProcesses(report, behavior);
  for (const detonate::Report& member : report.Members()) AddProcesses(member, behavior);
  for (const detonate::Report& phase : report.Phases()) AddProcesses(phase, behavior);
  behavior["processtree"] = CapeProcessTree(behavior["processes"]);

  Json file = codec::ToJson(task.sample);
  file.update({{"name", task.target},
               {"path", task.target},
               {"type", task.sample.file_type},
               {"size", task.sample.file_size},
               {"ssdeep", nullptr}});
  const auto [score, status] = verdict == "malicious"      ? std::pair(Json(10.0), "Malicious")
                               : verdict == "suspicious"   ? std::pair(Json(5.0), "Suspicious")
                               : verdict == "inconclusive" ? std::pair(Json(), "Failed")
                                                           : std::pair(Json(0.0), "Undetected");
  Json cape = {{"info", CapeInfo(report, task)},
               {"malscore", score},
               {"malstatus", status},
               {"target", {{"category", "file"}, {"file", std::move(file)}}},
               {"debug", {{"errors", report.problems}, {"log", ""}}},
               {"signatures", CapeSignatures(report)},
               {"behavior", std::move(behavior)},
               {"network", std::move(network)},
               {"CAPE", EmptyLists({"payloads", "configs"})}};
  using detonate::Report;
  for (const auto& [name, value] :
       codec::FieldsOf(report, &Report::job, &Report::verdict, &Report::status, &Report::reasons,
                       &Report::suggestions, &Report::iocs)) {
    cape["blastcell"][std::string(name)] = codec::ToJson(value);
  }
  return cape;
}

}  // namespace blastcell::cape
