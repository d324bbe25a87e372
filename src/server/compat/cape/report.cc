#include "server/compat/cape/report.h"

#include "base/clock.h"
#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/network/internet.h"
#include "jobs/detonate/activity.h"

namespace blastcell::cape {
namespace {

int64_t TimeOf(const Json& object, const char* name) {
  return ParseTime(Text(object, name)).value_or(0);
}

// The report and all that it holds.
void GatherRuns(const Json& report, std::vector<const Json*>& runs) {
  runs.push_back(&report);
  if (report.contains("first_run")) GatherRuns(report["first_run"], runs);
  for (const char* list : {"members", "branches"}) {
    for (const Json& part : Member(report, list)) GatherRuns(part, runs);
  }
}

Json Signature(const std::string& name, const std::string& description, int severity, Json data) {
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

Json Signatures(const Json& report) {
  Json list = Json::array();
  for (const Json& ours : Member(report, "signatures")) {
    Json data = Json::array();
    for (const Json& evidence : ours["evidence"]) data.push_back({{"evidence", evidence["text"]}});
    const std::string severity = Text(ours, "severity");
    Json& theirs = list.emplace_back(Signature(Text(ours, "id"), Text(ours, "title"),
                                               severity == "high"     ? 3
                                               : severity == "medium" ? 2
                                                                      : 1,
                                               data));
    if (!Text(ours, "tactic").empty()) theirs["categories"].push_back(ours["tactic"]);
    theirs["ttps"] = ours["attack"];
  }
  // CAPE has no such verdict, and an empty list would read as a clean sample.
  if (Text(report, "verdict") == "inconclusive") {
    Json data = Json::array();
    for (const std::string& reason : Texts(report, "reasons")) data.push_back({{"reason", reason}});
    list.push_back(
        Signature("inconclusive", "The run does not show that the sample is harmless", 1, data));
  }
  return list;
}

Json Call(const std::string& api, const char* category, const std::string& timestamp,
          const std::vector<std::pair<const char*, std::string>>& arguments) {
  Json list = Json::array();
  for (const auto& [name, value] : arguments) list.push_back({{"name", name}, {"value", value}});
  return {{"api", api}, {"category", category}, {"timestamp", timestamp}, {"arguments", list}};
}

// Clients read a time such as "2031-04-05 06:07:08,009".
std::string Moment(const Json& run, int64_t offset_ms) {
  const std::string iso = FormatTime(TimeOf(run["environment"], "clock_start") + offset_ms);
  return Cat(CapeTime(iso), ',', iso.substr(20, 3));
}

// CAPE has one entry for each pid, where we have one for each program that the pid ran.
void AddProcesses(const Json& run, Json& behavior) {
  const Json& ours = Member(run, "processes");
  std::map<int64_t, Json> by_pid;
  const auto pid_of = [&](int64_t id) { return id == 0 ? 1 : Integer(ours.at(id - 1), "pid"); };
  for (const Json& process : ours) {
    const std::string line = Join(Texts(process, "argv"), " ");
    const std::string started = Moment(run, Integer(process, "start_ms"));
    Json& entry = by_pid[Integer(process, "pid")];
    if (entry.is_null()) {
      entry = {{"process_id", process["pid"]},
               {"parent_id", pid_of(Integer(process, "parent"))},
               {"first_seen", started},
               {"calls", Json::array()}};
    }
    entry.update({{"process_name", detonate::BaseName(Text(process, "exe"))},
                  {"module_path", process["exe"]},
                  {"environ", {{"CommandLine", line}}}});
    if (Flag(process, "forked")) continue;
    entry["calls"].push_back(Call("execve", "process", started, {{"CommandLine", line}}));
    behavior["summary"]["executed_commands"].push_back(line);
  }
  const auto add = [&](const Json& event, const std::string& api, const char* category,
                       const std::vector<std::pair<const char*, std::string>>& arguments) {
    if (Integer(event, "process") == 0) return;
    by_pid[pid_of(Integer(event, "process"))]["calls"].push_back(
        Call(api, category, Moment(run, Integer(event, "time_ms")), arguments));
  };
  for (const Json& file : Member(run, "files")) {
    const bool deleted = Text(file, "change") == "deleted";
    add(file, deleted ? "unlink" : "write", "filesystem", {{"FileName", Text(file, "path")}});
    behavior["summary"][deleted ? "delete_files" : "write_files"].push_back(file["path"]);
  }
  for (const Json& socket : Member(run, "sockets")) {
    add(socket, Text(socket, "action"), "network",
        {{"ip", Text(socket, "address")}, {"port", Cat(Integer(socket, "port"))}});
  }
  for (auto& [pid, entry] : by_pid) behavior["processes"].push_back(std::move(entry));
}

// Past this depth, children stand beside their parent, since clients walk the tree by recursion.
constexpr int kMaxTreeDepth = 20;

Json Tree(const Json& processes) {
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
void AddTraffic(const Json& run, Json& theirs) {
  const Json& ours = Member(run, "network");
  const int64_t start = TimeOf(run["environment"], "clock_start");
  for (const Json& entry : Member(ours, "dns")) {
    theirs["dns"].push_back(
        {{"request", entry["name"]}, {"type", entry["type"]}, {"answers", Json::array()}});
  }
  for (const Json& entry : Member(ours, "connections")) {
    const std::string protocol = Text(entry, "protocol");
    if (protocol == "icmp" || Flag(entry, "address_made_up") || Text(entry, "service") == "dns")
      continue;
    theirs[protocol].push_back({{"src", network::kGuestAddress},
                                {"sport", entry["source_port"]},
                                {"dst", entry["address"]},
                                {"dport", entry["port"]},
                                {"time", (Integer(entry, "time_ms") - start) / 1000.0}});
  }
  for (const Json& entry : Member(ours, "http")) {
    const char* scheme = Flag(entry, "tls") ? "https" : "http";
    theirs[scheme].push_back({{"count", 1},
                              {"host", entry["host"]},
                              {"port", entry["port"]},
                              {"uri", Cat(scheme, "://", Text(entry, "host"), Text(entry, "path"))},
                              {"method", entry["method"]},
                              {"path", entry["path"]},
                              {"user-agent", entry["user_agent"]},
                              {"body", entry["body_preview"]},
                              {"data", Cat(Text(entry, "method"), ' ', Text(entry, "path"),
                                           " HTTP/1.1\r\n", Text(entry, "headers"))}});
  }
}

Json EmptyLists(std::initializer_list<const char*> names) {
  Json lists;
  for (const char* name : names) lists[name] = Json::array();
  return lists;
}

Json Info(const Json& report, const Json& task) {
  const auto seconds = [&](const char* name) {
    std::string text = Text(task, name);
    if (text.size() > 10) text[10] = 'T';
    return ParseTime(text).value_or(0) / 1000;
  };
  return {{"id", task["id"]},
          {"version", Version()},
          {"category", "file"},
          {"started", task["started_on"]},
          {"ended", task["completed_on"]},
          {"duration", seconds("completed_on") - seconds("started_on")},
          {"package", task["package"]},
          {"custom", task["custom"]},
          {"route", task["route"]},
          {"timeout", Text(report["run"], "ending") == "timed_out"},
          {"machine",
           {{"name", task["machine"]},
            {"label", task["machine"]},
            {"platform", "linux"},
            {"manager", Text(report["environment"], "vmm")}}}};
}

}  // namespace

std::string CapeTime(const std::string& iso_time) {
  return iso_time.size() < 19 ? "" : Cat(iso_time.substr(0, 10), ' ', iso_time.substr(11, 8));
}

Json AsCape(const Json& report, const Json& task) {
  std::vector<const Json*> runs;
  GatherRuns(report, runs);
  Json network =
      EmptyLists({"dns", "tcp", "udp", "http", "https", "http_ex", "https_ex", "domains", "hosts"});
  for (const Json* run : runs) AddTraffic(*run, network);
  for (const Json& ioc : Member(report, "iocs")) {
    const std::string type = Text(ioc, "type");
    if (type == "domain") network["domains"].push_back({{"domain", ioc["value"]}, {"ip", ""}});
    if (type.starts_with("ipv"))
      network["hosts"].push_back({{"ip", ioc["value"]}, {"hostname", ""}});
  }
  Json behavior = EmptyLists({"processes"});
  behavior["summary"] = EmptyLists({"executed_commands", "write_files", "delete_files"});
  AddProcesses(report, behavior);
  for (const Json& member : Member(report, "members")) AddProcesses(member, behavior);
  behavior["processtree"] = Tree(behavior["processes"]);

  Json file = task["sample"];
  file.update({{"name", task["target"]},
               {"path", task["target"]},
               {"type", file["file_type"]},
               {"size", file["file_size"]},
               {"ssdeep", nullptr}});
  const std::string verdict = Text(report, "verdict");
  const auto [score, status] = verdict == "malicious"     ? std::pair(Json(10.0), "Malicious")
                               : verdict == "suspicious"  ? std::pair(Json(5.0), "Suspicious")
                               : verdict == "no_findings" ? std::pair(Json(0.0), "Undetected")
                                                          : std::pair(Json(), "Failed");
  Json cape = {{"info", Info(report, task)},
               {"malscore", score},
               {"malstatus", status},
               {"target", {{"category", "file"}, {"file", std::move(file)}}},
               {"debug", {{"errors", report["problems"]}, {"log", ""}}},
               {"signatures", Signatures(report)},
               {"behavior", std::move(behavior)},
               {"network", std::move(network)},
               {"CAPE", EmptyLists({"payloads", "configs"})}};
  for (const char* name : {"job", "verdict", "status", "reasons", "suggestions", "iocs"}) {
    cape["blastcell"][name] = Member(report, name);
  }
  return cape;
}

}  // namespace blastcell::cape
