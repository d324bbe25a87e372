#include "server/api/sandboxes.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/steady_clock.h"

namespace blastcell::api {
namespace {

TreePlace& PlaceOf(TreeNode& node) {
  return std::visit([](TreePlace& place) -> TreePlace& { return place; }, node);
}

std::optional<std::string> UnlessEmpty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace

Sandbox SandboxOf(const sandbox::Info& info) {
  double total = 0;
  std::map<std::string, double> phases;
  for (const auto& [name, millis] : info.phases) total += phases[name] = millis;
  return {.id = info.id,
          .template_ = info.lineage.template_name,
          .generation = info.lineage.generation,
          .status = info.state,
          .owner = info.owner,
          .cpu = info.lineage.machine.cpus,
          .memory_mb = info.lineage.machine.memory_mb,
          .metadata = info.metadata,
          .network = info.network_mode,
          .guest_ip = network::kGuestAddress,
          .parent_id = info.parent,
          .from_snapshot = info.snapshot == info.lineage.generation ? "" : info.snapshot,
          .created_at = FormatTime(info.created_at),
          .expires_at = FormatTime(WallTimeOf(info.expires_at)),
          .last_used_at = FormatTime(WallTimeOf(info.last_used_at)),
          .ttl_seconds = std::chrono::ceil<std::chrono::seconds>(info.ttl).count(),
          .boot_mode = info.parent.empty() ? BootMode::kSnapshot : BootMode::kFork,
          .boot_ms = std::llround(total),
          .phases = std::move(phases),
          .used_slot = info.used_slot,
          .rewound = info.rewound,
          .last_pause_ms = info.last_pause_ms,
          .pids = info.pids,
          .failure = UnlessEmpty(info.failure),
          .fresh_boot = UnlessEmpty(info.lineage.fresh_boot),
          .worker = UnlessEmpty(info.worker)};
}

Snapshot SnapshotOf(const sandbox::SnapshotInfo& info) {
  Snapshot snapshot{.id = info.id,
                    .sandbox_id = info.sandbox_id,
                    .parent_id = info.parent == info.lineage.generation ? "" : info.parent,
                    .template_ = info.lineage.template_name,
                    .generation = info.lineage.generation,
                    .keeper = std::string(NameOf(info.kept_for)),
                    .owner = info.owner,
                    .backend = info.backend,
                    .metadata = info.metadata,
                    .size_bytes = info.size_bytes,
                    .created_at = FormatTime(info.created_at)};
  if (info.expires_at != 0) snapshot.expires_at = FormatTime(WallTimeOf(info.expires_at));
  return snapshot;
}

bool IsInternal(const sandbox::SnapshotInfo& info) {
  return info.kept_for == sandbox::KeptFor::kTemplate ||
         info.kept_for == sandbox::KeptFor::kSandbox;
}

const std::string& IdOf(const TreeNode& node) {
  return std::visit([](const auto& one) -> const std::string& { return one.id; }, node);
}

std::vector<TreeNode> ArrangeAsTree(std::vector<TreeNode> nodes) {
  std::set<std::string> ids;
  for (const TreeNode& node : nodes) ids.insert(IdOf(node));
  std::map<std::string, std::vector<TreeNode*>> children;  // Those of "" are the roots.
  for (TreeNode& node : nodes) {
    TreePlace& place = PlaceOf(node);
    const auto exists = [&](const std::string& id) { return ids.contains(id); };
    const auto nearest = std::ranges::find_if(place.ancestors, exists);
    if (nearest != place.ancestors.end()) place.origin = *nearest;
    if (!exists(place.origin)) place.origin.clear();
    children[place.origin].push_back(&node);
  }
  std::vector<TreeNode> ordered;
  std::vector<TreeNode*> stack;
  const auto push_children = [&](const std::string& id, int depth) {
    for (TreeNode* child : std::views::reverse(children[id])) {
      PlaceOf(*child).depth = depth;
      stack.push_back(child);
    }
  };
  for (push_children("", 0); !stack.empty();) {
    TreeNode& node = ordered.emplace_back(std::move(*stack.back()));
    stack.pop_back();
    push_children(IdOf(node), PlaceOf(node).depth + 1);
  }
  return ordered;
}

Millis InMillis(double seconds) { return Millis(static_cast<int64_t>(std::ceil(seconds * 1000))); }

std::optional<Millis> InMillis(std::optional<double> seconds) {
  return seconds ? std::optional(InMillis(*seconds)) : std::nullopt;
}

sandbox::Options OptionsFor(const Call& call, const Metadata& metadata,
                            std::optional<double> idle_ttl_seconds) {
  sandbox::Options options{.metadata = metadata, .owner = call.caller().name};
  options.idle_ttl = InMillis(idle_ttl_seconds).value_or(options.idle_ttl);
  return options;
}

void KeepIfDelivered(Services& services, Call& call, std::vector<sandbox::SandboxPtr> made) {
  const auto held = std::make_shared<std::vector<sandbox::ScopedSandbox>>();
  for (sandbox::SandboxPtr& box : made) held->emplace_back(services.lab, std::move(box));
  call.OnDelivery([held] {
    for (sandbox::ScopedSandbox& box : *held) box.Release();
  });
}

bool HasAll(const Metadata& metadata, const std::vector<std::string>& wanted) {
  return std::ranges::all_of(wanted, [&](const std::string& pair) {
    const size_t equals = pair.find('=');
    const auto found = metadata.find(pair.substr(0, equals));
    return found != metadata.end() &&
           (equals == std::string::npos || found->second == pair.substr(equals + 1));
  });
}

}  // namespace blastcell::api
