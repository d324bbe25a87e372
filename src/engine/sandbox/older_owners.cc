#include "engine/sandbox/older_owners.h"

#include <fstream>

#include "codec/json.h"

namespace blastcell::sandbox {
namespace {

constexpr size_t kBatch = 1000;

// A line of the audit log.
struct LoggedCall {
  std::string key;
  std::string method;
  std::string path;
  int64_t status = 0;
  std::string detail;

  static void Annotate(codec::Notes<LoggedCall>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(LoggedCall, (), (key, method, path, status, detail))

// The kind and the ids of what a logged call made.
std::pair<std::string, std::vector<std::string>> MadeBy(const LoggedCall& call) {
  if (call.method != "POST" || call.status != 201) return {};
  const std::string& path = call.path;
  const std::string& detail = call.detail;
  if (path == "/v1/jobs") return {"job", {detail.substr(0, detail.find(' '))}};
  if (path == "/v1/sandboxes" || path == "/v1/databases") return {"sandbox", {detail}};
  if (path.ends_with("/snapshots") || path == "/v1/snapshots/import") return {"snapshot", {detail}};
  if (!path.ends_with("/fork") && !path.ends_with("/fork-tree")) return {};
  using Ids = std::vector<std::string>;
  return {"sandbox", codec::Decode<Ids>(detail, "detail").value_or(Ids())};
}

}  // namespace

Status RecoverOwners(store::Store& store, const Path& home) {
  if (!store.Get(store::kMigrationKind, "owners")) return {};
  std::vector<store::Change> changes;
  for (const char* name : {"audit.log.1", "audit.log"}) {
    std::ifstream log(home / name);
    for (std::string line; std::getline(log, line);) {
      const auto call =
          codec::Decode<LoggedCall>(line, name, codec::Unknown::kSkip).value_or(LoggedCall());
      const std::string& key = call.key;
      // "(local)" and "(console)" are admins, who need not own a thing.
      if (key.empty() || key.starts_with('(')) continue;
      const auto [kind, ids] = MadeBy(call);
      for (const std::string& id : ids) {
        // As JSON, since a record of any kind must keep all that it has.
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
