// Live forks, and the tree that they and snapshots form.
#include "base/hash.h"
#include "server/api/ownership.h"
#include "server/api/sandboxes.h"

namespace blastcell::api {
namespace {

constexpr char kTreeKey[] = "fork_tree_id";

// `tree` is empty for a plain fork.
Expected<Forks> MakeForks(Services& services, Call& call, sandbox::Sandbox& parent,
                          const ForkRequest& request, const std::string& tree) {
  sandbox::Options options = OptionsFor(call, request.metadata, request.idle_ttl_seconds);
  options.ttl = InMillis(request.ttl_seconds).value_or(parent.Describe().ttl);
  options.progress = call.progress();
  if (!tree.empty()) options.metadata[kTreeKey] = tree;
  const int count = request.count.value_or(tree.empty() ? 1 : 2);
  const std::vector<sandbox::SandboxPtr> children =
      TRY(services.lab.Fork(parent, count, std::move(options)));
  KeepIfDelivered(services, call, children);

  Forks forks{{.parent_id = parent.id(), .at = FormatTime(WallMillis())}};
  for (const sandbox::SandboxPtr& child : children) {
    forks.children.push_back(child->id());
    forks.sandboxes.push_back(SandboxOf(child->Describe()));
  }
  forks.sandbox = forks.sandboxes.front();
  call.Note(codec::Encode(forks.children));
  return forks;
}

Expected<Forks> ForkSandbox(Services& services, Call& call, sandbox::Sandbox& parent,
                            Body<ForkRequest> body) {
  return MakeForks(services, call, parent, *body, "");
}

Expected<ForkTree> ForkAsTree(Services& services, Call& call, sandbox::Sandbox& parent,
                              Body<ForkRequest> body) {
  const std::string tree = NewId("tree");
  const Forks forks = TRY(MakeForks(services, call, parent, *body, tree));
  return ForkTree{forks, tree, forks.sandboxes};
}

Expected<Promotion> Promote(Services& services, Call& call, sandbox::Sandbox& winner,
                            Body<PromotionRequest> body) {
  sandbox::Info ours = winner.Describe();
  const std::string tree = ours.metadata[kTreeKey];
  if (tree.empty() || body->tree_id.value_or(tree) != tree) {
    return Fail(Fault::kBadInput, winner.id(), " is not a child of that fork tree");
  }
  Promotion promotion{.winner = ours.id, .tree_id = tree};
  if (!body->cleanup_siblings) return promotion;
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    sandbox::Info info = box->Describe();
    // Descendants inherit the tree's id, but are no siblings.
    if (info.id == ours.id || info.parent != ours.parent || info.metadata[kTreeKey] != tree)
      continue;
    const bool may = Owns(call.caller(), info.owner) && !info.owner.empty() && info.job.empty();
    (may && services.lab.Delete(info.id) ? promotion.deleted : promotion.failures)
        .push_back(info.id);
  }
  return promotion;
}

Expected<std::vector<TreeNode>> ShowTree(Services& services) {
  std::vector<TreeNode> nodes;
  for (const sandbox::SnapshotInfo& info : TRY(services.snapshots.List())) {
    if (IsInternal(info)) continue;
    TreePlace place{info.sandbox_id, sandbox::Ancestry({info.sandbox_id}, info.ancestors)};
    nodes.emplace_back(SnapshotNode{SnapshotOf(info), std::move(place)});
  }
  for (const sandbox::SandboxPtr& box : services.lab.List()) {
    const sandbox::Info info = box->Describe();
    nodes.emplace_back(SandboxNode{
        SandboxOf(info), {info.parent.empty() ? info.snapshot : info.parent, info.ancestors}});
  }
  return ArrangeAsTree(std::move(nodes));
}

}  // namespace

void AddForksRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/fork",
              .role = Role::kSubmit,
              .summary = "Copy a live sandbox with its memory, processes and disk",
              .status = 201},
             ForkSandbox);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/fork-tree",
              .role = Role::kSubmit,
              .summary = "Fork, and mark the children with one `fork_tree_id`",
              .status = 201},
             ForkAsTree);
  router.Add({.method = "POST",
              .path = "/v1/sandboxes/{id}/promote",
              .role = Role::kSubmit,
              .summary = "Keep one child of a fork tree, and perhaps delete its siblings"},
             Promote);
  router.Add({.method = "GET",
              .path = "/v1/tree",
              .role = Role::kRead,
              .summary = "Sandboxes and snapshots, each followed by those made from it"},
             ShowTree);
}

}  // namespace blastcell::api
