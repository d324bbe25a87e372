#include "server/api/sandboxes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/json.h"
#include "base/steady_clock.h"

namespace blastcell::api {

Json SandboxJson(const sandbox::Info& info) {
  Json phases = Json::object();
  double total = 0;
  for (const auto& [name, millis] : info.phases) {
    phases[name] = millis;
    total += millis;
  }
  Json json{{"id", info.id},
            {"template", info.lineage.template_name},
            {"generation", info.lineage.generation},
            {"status", NameOf(info.state)},
            {"owner", info.owner},
            {"cpu", info.lineage.machine.cpus},
            {"memory_mb", info.lineage.machine.memory_mb},
            {"metadata", info.metadata},
            {"network", info.network_mode},
            {"guest_ip", network::kGuestAddress},
            {"parent_id", info.parent},
            {"from_snapshot", info.snapshot == info.lineage.generation ? "" : info.snapshot},
            {"created_at", FormatTime(info.created_at)},
            {"expires_at", FormatTime(WallTimeOf(info.expires_at))},
            {"last_used_at", FormatTime(WallTimeOf(info.last_used_at))},
            {"ttl_seconds", std::chrono::ceil<std::chrono::seconds>(info.ttl).count()},
            {"boot_mode", info.parent.empty() ? "snapshot" : "fork"},
            {"boot_ms", std::llround(total)},
            {"phases", phases},
            {"used_slot", info.used_slot},
            {"last_pause_ms", info.last_pause_ms},
            {"pids", info.pids}};
  if (!info.failure.empty()) json["failure"] = info.failure;
  if (!info.lineage.fresh_boot.empty()) json["fresh_boot"] = info.lineage.fresh_boot;
  if (!info.worker.empty()) json["worker"] = info.worker;
  return json;
}

Json SnapshotJson(const sandbox::SnapshotInfo& info) {
  Json json{{"id", info.id},
            {"sandbox_id", info.sandbox_id},
            {"parent_id", info.parent == info.lineage.generation ? "" : info.parent},
            {"template", info.lineage.template_name},
            {"generation", info.lineage.generation},
            {"keeper", NameOf(info.kept_for)},
            {"owner", info.owner},
            {"backend", info.backend},
            {"metadata", info.metadata},
            {"size_bytes", info.size_bytes},
            {"created_at", FormatTime(info.created_at)}};
  if (info.expires_at != 0) json["expires_at"] = FormatTime(WallTimeOf(info.expires_at));
  return json;
}

Json ArrangeAsTree(std::vector<Json> nodes) {
  std::set<std::string> ids;
  for (const Json& node : nodes) ids.insert(Text(node, "id"));
  std::map<std::string, std::vector<Json*>> children;  // Those of "" are the roots.
  for (Json& node : nodes) {
    if (!ids.contains(Text(node, "origin"))) node["origin"] = "";
    children[Text(node, "origin")].push_back(&node);
  }
  Json ordered = Json::array();
  std::vector<std::pair<Json*, int>> stack;
  const auto push_children = [&](const std::string& id, int depth) {
    const std::vector<Json*>& found = children[id];
    for (auto at = found.rbegin(); at != found.rend(); ++at) stack.emplace_back(*at, depth);
  };
  for (push_children("", 0); !stack.empty();) {
    const auto [node, depth] = stack.back();
    stack.pop_back();
    (*node)["depth"] = depth;
    ordered.push_back(*node);
    push_children(Text(*node, "id"), depth + 1);
  }
  return ordered;
}

std::optional<Millis> Seconds(const Json& body, std::string_view name) {
  if (!Member(body, name).is_number()) return {};
  return Millis(static_cast<int64_t>(std::ceil(Real(body, name) * 1000)));
}

std::optional<Millis> TtlOf(const Json& body) {
  const auto ttl = Seconds(body, "ttl_seconds");
  return !ttl && Flag(body, "persistent") ? kLongestTtl : ttl;
}

sandbox::Options RequestedOptions(const Call& call) {
  const Json& body = call.body();
  sandbox::Options options{.owner = call.caller().name};
  options.ttl = TtlOf(body).value_or(options.ttl);
  options.idle_ttl = Seconds(body, "idle_ttl_seconds").value_or(options.idle_ttl);
  for (const auto& [key, value] : Member(body, "metadata").items()) options.metadata[key] = value;
  return options;
}

bool MatchesMetaQuery(const Call& call, const Json& object) {
  return std::ranges::all_of(call.query(), [&](const auto& parameter) {
    const auto& [name, pair] = parameter;
    if (name != "meta") return true;
    const size_t equals = pair.find('=');
    const Json& value = Member(Member(object, "metadata"), pair.substr(0, equals));
    return equals == std::string::npos ? !value.is_null() : value == pair.substr(equals + 1);
  });
}

}  // namespace blastcell::api
