#pragma once
#include "server/client/messages/sandboxes.h"

// Snapshots, and the tree that they form with sandboxes.
namespace blastcell::api {

struct Snapshot {
  std::string id;
  std::string sandbox_id;
  std::string parent_id;
  std::string template_;
  std::string generation;
  std::string keeper;
  std::string owner;
  std::string backend;
  Metadata metadata;
  uint64_t size_bytes = 0;
  std::string created_at;
  std::optional<std::string> expires_at;

  static void Annotate(codec::Notes<Snapshot>& notes) {
    notes.HasDefaults();
    notes(&Snapshot::id).Required();
    notes(&Snapshot::keeper)
        .About("What it is kept for: template, sandbox or job. Empty for a user's own.");
    notes(&Snapshot::size_bytes).About("What it adds to its parent.");
  }
};
BOOST_DESCRIBE_STRUCT(Snapshot, (),
                      (id, sandbox_id, parent_id, template_, generation, keeper, owner, backend,
                       metadata, size_bytes, created_at, expires_at))

// POST /v1/sandboxes/{id}/snapshots
struct SnapshotRequest {
  Metadata metadata;
  std::optional<double> ttl_seconds;

  static void Annotate(codec::Notes<SnapshotRequest>& notes) {
    notes.HasDefaults();
    model::LimitMetadata(notes(&SnapshotRequest::metadata));
    LimitTtl(notes(&SnapshotRequest::ttl_seconds));
  }
};
BOOST_DESCRIBE_STRUCT(SnapshotRequest, (), (metadata, ttl_seconds))

// GET /v1/snapshots
struct SnapshotQuery {
  std::optional<std::string> sandbox_id;
  std::vector<std::string> meta;
  bool all = false;

  static void Annotate(codec::Notes<SnapshotQuery>& notes) {
    notes.HasDefaults();
    notes(&SnapshotQuery::meta).About("KEY=VALUE or KEY.");
  }
};
BOOST_DESCRIBE_STRUCT(SnapshotQuery, (), (sandbox_id, meta, all))

struct TreePlace {
  std::string origin;
  std::vector<std::string> ancestors;
  int depth = 0;

  static void Annotate(codec::Notes<TreePlace>& notes) {
    notes(&TreePlace::origin).About("Its nearest ancestor that still exists. Empty for a root.");
    notes(&TreePlace::ancestors).About("Its 64 nearest, in that order, and deleted ones too.");
  }
};
BOOST_DESCRIBE_STRUCT(TreePlace, (), (origin, ancestors, depth))

struct SandboxNode : Sandbox, TreePlace {
  std::string kind = "sandbox";

  static void Annotate(codec::Notes<SandboxNode>& notes) {
    notes(&SandboxNode::kind).OneOf({"sandbox"}).Required();
  }
};
BOOST_DESCRIBE_STRUCT(SandboxNode, (Sandbox, TreePlace), (kind))

struct SnapshotNode : Snapshot, TreePlace {
  std::string kind = "snapshot";

  static void Annotate(codec::Notes<SnapshotNode>& notes) {
    notes(&SnapshotNode::kind).OneOf({"snapshot"}).Required();
  }
};
BOOST_DESCRIBE_STRUCT(SnapshotNode, (Snapshot, TreePlace), (kind))

// GET /v1/tree gives a list of these.
using TreeNode = std::variant<SandboxNode, SnapshotNode>;

}  // namespace blastcell::api
