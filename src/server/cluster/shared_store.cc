#include "server/cluster/shared_store.h"

#include "base/json.h"
#include "base/text.h"

namespace blastcell::cluster {

Status SharedStore::Commit(const std::vector<store::Change>& changes) {
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    if (change->body.empty()) continue;
    TRY(ParseJson(change->body));
    TRY(records_.PutText(change->kind, change->id, change->body));
  }
  for (const store::Change& change : changes) {
    if (change.body.empty()) TRY(records_.Delete(change.kind, change.id));
  }
  return {};
}

Expected<Json> SharedStore::Get(std::string_view kind, std::string_view id) {
  const Records::Entry entry = TRY(records_.GetEntry(kind, id));
  if (entry.body) return *entry.body;
  return Fail(Fault::kNotFound, "there is no ", kind, " ", Printable(id.substr(0, 100)));
}

Expected<std::vector<Json>> SharedStore::List(std::string_view kind, const store::Query& query) {
  std::vector<Json> found;
  int64_t to_skip = query.offset;
  const auto take = [&](const Records::Entry& entry) {
    if (std::ssize(found) == query.limit) return false;
    const bool fits = query.field.empty() || Member(*entry.body, query.field) == query.value;
    if (fits && to_skip-- <= 0) found.push_back(*entry.body);
    return true;
  };
  TRY(records_.ScanEntries(std::string(kind), take, query.newest_first));
  return found;
}

}  // namespace blastcell::cluster
