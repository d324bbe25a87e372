// Live forks, and the tree that they and snapshots form.
#include "base/hash.h"
#include "base/json.h"
#include "server/api/ownership.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

using sandbox::Sandbox;

constexpr char kTreeKey[] = "fork_tree_id";

// Replies with `reply` and the children, which are deleted again if the caller has gone.
Status ForkAndReply(Services& services, Call& call, Sandbox& parent, const std::string& tree) {
  sandbox::Options options = RequestedOptions(call);
  options.ttl = TtlOf(call.body()).value_or(parent.Describe().ttl);
  options.progress = call.progress();
  if (!tree.empty()) options.metadata[kTreeKey] = tree;
  const int count = Integer(call.body(), "count", tree.empty() ? 1 : 2);

  std::vector<sandbox::ScopedSandbox> children;
  Json ids = Json::array();
  Json sandboxes = Json::array();
  for (sandbox::SandboxPtr& child : TRY(services.lab.Fork(parent, count, std::move(options)))) {
    ids.push_back(child->id());
    sandboxes.push_back(SandboxJson(child->Describe()));
    children.emplace_back(services.lab, std::move(child));
  }
  call.Note(Dump(ids));
  Json reply{{"parent_id", parent.id()}, {"snapshot_id", ""}, {"at", FormatTime(WallMillis())}};
  if (tree.empty()) {
    reply.update({{"children", ids}, {"sandbox", sandboxes[0]}, {"sandboxes", sandboxes}});
  } else {
    reply.update({{"tree_id", tree}, {"children", sandboxes}});
  }
  TRY(call.Reply(201, reply));
  for (sandbox::ScopedSandbox& child : children) child.Release();
  return {};
}

Status Fork(Services& services, Call& call, Sandbox& parent) {
  return ForkAndReply(services, call, parent, "");
}

Status ForkTree(Services& services, Call& call, Sandbox& parent) {
  return ForkAndReply(services, call, parent, NewId("tree"));
}

Status Promote(Services& services, Call& call, Sandbox& winner) {
  sandbox::Info ours = winner.Describe();
  const std::string tree = ours.metadata[kTreeKey];
  if (tree.empty() || Text(call.body(), "tree_id", tree) != tree) {
    return Fail(Fault::kBadInput, winner.id(), " is not a child of that fork tree");
  }
  Json deleted = Json::array();
  Json failures = Json::array();
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    sandbox::Info info = box->Describe();
    // Descendants inherit the tree's id, but are no siblings.
    if (Flag(call.body(), "cleanup_siblings") && info.id != ours.id && info.parent == ours.parent &&
        info.metadata[kTreeKey] == tree) {
      const bool may = Owns(call.caller(), info.owner) && !info.owner.empty() && info.job.empty();
      (may && services.lab.Delete(info.id) ? deleted : failures).push_back(info.id);
    }
  }
  return call.Reply(
      200, {{"winner", ours.id}, {"tree_id", tree}, {"deleted", deleted}, {"failures", failures}});
}

Status Tree(Services& services, Call& call) {
  std::vector<Json> nodes;
  for (const sandbox::SnapshotInfo& info : TRY(services.snapshots.List())) {
    if (info.kept_for == sandbox::KeptFor::kTemplate || info.kept_for == sandbox::KeptFor::kSandbox) continue;
    nodes.push_back(SnapshotJson(info));
    nodes.back().update({{"kind", "snapshot"}, {"origin", info.sandbox_id}});
  }
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    const sandbox::Info info = box->Describe();
    nodes.push_back(SandboxJson(info));
    nodes.back().update(
        {{"kind", "sandbox"}, {"origin", info.parent.empty() ? info.snapshot : info.parent}});
  }
  return call.Reply(200, ArrangeAsTree(std::move(nodes)));
}

}  // namespace

void AddForksRoutes(Router& router) {
  const std::string body = R"({"additionalProperties": false, "properties": {
    "count": {"type": "integer", "minimum": 1, "maximum": 256}, "metadata": "Metadata",
    "ttl_seconds": "Ttl", "idle_ttl_seconds": "IdleTtl", "mode": {"enum": ["cold", "warm"]}}})";
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/fork",
              .role = Role::kSubmit,
              .summary = "Copy a live sandbox with its memory, processes and disk",
              .body = body,
              .status = 201,
              .reply = R"({"properties": {"parent_id": "string", "children": "[string]",
                "sandbox": "Sandbox", "sandboxes": "[Sandbox]", "at": "string"}})"},
             Fork);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/fork-tree",
              .role = Role::kSubmit,
              .summary = "Fork, and mark the children with one `fork_tree_id`",
              .body = body,
              .status = 201,
              .reply = R"({"properties": {"tree_id": "string", "parent_id": "string",
                "children": "[Sandbox]"}})"},
             ForkTree);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/promote",
              .role = Role::kSubmit,
              .summary = "Keep one child of a fork tree, and perhaps delete its siblings",
              .body = R"({"additionalProperties": false,
                "properties": {"cleanup_siblings": "boolean", "tree_id": "string"}})",
              .reply = R"({"properties": {"winner": "string", "tree_id": "string",
                "deleted": "[string]", "failures": "[string]"}})"},
             Promote);
  router.Add({.method = "GET",
              .path = "/v1/tree",
              .role = Role::kRead,
              .summary = "Sandboxes and snapshots, each followed by those made from it",
              .reply = R"({"type": "array", "items": {"properties": {"id": "string",
                "kind": {"enum": ["sandbox", "snapshot"]}, "origin": "string",
                "depth": "integer"}}})"},
             Tree);
}

}  // namespace blastcell::api
