#pragma once
#include <optional>

#include "server/api/services.h"
#include "server/client/messages/snapshots.h"

// What the routes about sandboxes and snapshots share.
namespace blastcell::api {

Sandbox SandboxOf(const sandbox::Info& info);
Snapshot SnapshotOf(const sandbox::SnapshotInfo& info);
// Whether a template or a hibernated sandbox keeps it from users.
bool IsInternal(const sandbox::SnapshotInfo& info);

const std::string& IdOf(const TreeNode& node);
// Puts each node after its `origin`, and gives it a `depth`.
std::vector<TreeNode> ArrangeAsTree(std::vector<TreeNode> nodes);

Millis InMillis(double seconds);  // Rounded up.
std::optional<Millis> InMillis(std::optional<double> seconds);

// For a sandbox that becomes the caller's.
sandbox::Options OptionsFor(const Call& call, const Metadata& metadata,
                            std::optional<double> idle_ttl_seconds);

// Deletes new sandboxes unless the call's reply is delivered, since nobody would know of them.
void KeepIfDelivered(Services& services, Call& call, std::vector<sandbox::SandboxPtr> made);

// Whether `metadata` has every one of `wanted`, each of which is KEY=VALUE or KEY.
bool HasAll(const Metadata& metadata, const std::vector<std::string>& wanted);

}  // namespace blastcell::api
