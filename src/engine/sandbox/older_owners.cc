#include "engine/sandbox/older_owners.h"

#include <fstream>

#include "base/json.h"
#include "base/text.h"

namespace blastcell::sandbox {
namespace {

constexpr size_t kBatch = 1000;

// The kind and the ids of what a logged call made.
std::pair<std::string, std::vector<std::string>> MadeBy(const Json& call) {
  if (Text(call, "method") != "POST" || Integer(call, "status") != 201) return {};
  const std::string path = Text(call, "path");
  const std::string detail = Text(call, "detail");
  if (path == "/v1/jobs") return {"job", {detail.substr(0, detail.find(' '))}};
  if (path == "/v1/sandboxes" || path == "/v1/databases") return {"sandbox", {detail}};
  if (path.ends_with("/snapshots") || path == "/v1/snapshots/import") return {"snapshot", {detail}};
  if (!path.ends_with("/fork") && !path.ends_with("/fork-tree")) return {};
  return {"sandbox", Texts({{"ids", ParseJson(detail).value_or(Json())}}, "ids")};
}

}  // namespace

Status RecoverOwners(store::Store& store, const Path& home) {
  if (!store.Get(store::kMigrationKind, "owners")) return {};
  std::vector<store::Change> changes;
  for (const char* name : {"audit.log.1", "audit.log"}) {
    std::ifstream log(home / name);
    for (std::string line; std::getline(log, line);) {
      const Json call = ParseJson(line).value_or(Json());
      const std::string key = Text(call, "key");
      // "(local)" and "(console)" are admins, who need not own a thing.
      if (key.empty() || key.starts_with('(')) continue;
      const auto [kind, ids] = MadeBy(call);
      for (const std::string& id : ids) {
        Expected<Json> record = store.Get(kind, id);
        if (!record || record->contains("owner")) continue;
        (*record)["owner"] = key;
        changes.push_back({kind, id, Dump(*record)});
      }
      if (changes.size() >= kBatch) TRY(store.Commit(std::exchange(changes, {})));
    }
  }
  changes.push_back({store::kMigrationKind, "owners", ""});
  return store.Commit(changes);
}

}  // namespace blastcell::sandbox
