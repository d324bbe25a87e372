#pragma once
#include <optional>

#include "server/api/services.h"

// What the routes about sandboxes share.
namespace blastcell::api {

inline constexpr Millis kLongestTtl = 30 * 24h;

Json SandboxJson(const sandbox::Info& info);
Json SnapshotJson(const sandbox::SnapshotInfo& info);
// Puts each node after its `origin`, and gives it a `depth`.
Json ArrangeAsTree(std::vector<Json> nodes);

// The request's `ttl_seconds` (or `persistent`), `idle_ttl_seconds` and `metadata`, and its caller
// as the owner.
sandbox::Options RequestedOptions(const Call& call);
std::optional<Millis> Seconds(const Json& body, std::string_view name);
std::optional<Millis> TtlOf(const Json& body);

// Whether an object's `metadata` has every `meta=KEY=VALUE`, or `meta=KEY`, of the query.
bool MatchesMetaQuery(const Call& call, const Json& object);

}  // namespace blastcell::api
