#include "server/compat/cape/iocs.h"

#include <set>

#include "base/json.h"

namespace blastcell::cape {
namespace {

Json SpawnTree(const Json& process) {
  Json children = Json::array();
  for (const Json& child : process.at("children")) children.push_back(SpawnTree(child));
  return {
      {"pid", process.at("pid")}, {"name", process.at("name")}, {"spawned_processes", children}};
}

Json DroppedFiles(const detonate::Report& report) {
  std::set<std::string> indicators;  // These leave out what the lab served.
  for (const detonate::Ioc& ioc : report.iocs) indicators.insert(ioc.value);
  Json dropped = Json::array();
  for (const detonate::Report* run : report.WithAllParts()) {
    for (const model::FileChange& file : run->files) {
      const std::string sha256 = file.sha256.value_or("");
      if (indicators.erase(sha256) == 0) continue;
      dropped.push_back({{"sha256", sha256}, {"guest_paths", Json::array({file.path})}});
    }
  }
  return dropped;
}

}  // namespace

Json CapeIocs(const detonate::Report& report, const Json& cape) {
  const Json none = Json::array();
  const Json& network = cape.at("network");
  Json traffic = {{"http", network.at("http")}};
  for (const Json& request : network.at("https")) traffic["http"].push_back(request);
  traffic["http_count"] = traffic["http"].size();
  for (const std::string name : {"tcp", "udp", "dns", "hosts", "domains"}) {
    traffic[name + "_count"] = network.at(name).size();
  }
  const Json& summary = cape.at("behavior").at("summary");
  const Json& roots = cape.at("behavior").at("processtree");
  return {
      {"malscore", cape.at("malscore")},
      {"detections", nullptr},
      {"info", cape.at("info")},
      {"target", cape.at("target")},
      {"signatures", cape.at("signatures")},
      {"network",
       {{"traffic", traffic},
        {"hosts", network.at("hosts")},
        {"domains", network.at("domains")},
        {"ids", Json::object()}}},
      {"static", Json::object()},
      {"files", {{"modified", summary.at("write_files")}, {"deleted", summary.at("delete_files")}}},
      {"registry", {{"modified", none}, {"deleted", none}}},
      {"mutexes", none},
      {"executed_commands", summary.at("executed_commands")},
      {"process_tree", roots.empty() ? Json::object() : SpawnTree(roots.front())},
      {"dropped", DroppedFiles(report)}};
}

}  // namespace blastcell::cape
