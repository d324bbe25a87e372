#include "engine/store/typed.h"

#include "base/text.h"
#include "codec/json.h"

namespace blastcell::store::detail {

Status FromBody(const Json& body, std::string_view kind, std::string_view id,
                const codec::Type& type, void* record) {
  const Status read = codec::ReadInto(body, type, record, std::string(kind), codec::Unknown::kSkip);
  if (read) return {};
  return Fail(Fault::kConflict, "the record of ", kind, " ", Printable(id), " is damaged (",
              read.error().message, "), and is set aside; run `blastcell check`");
}

Status Read(Store& store, std::string_view kind, std::string_view id, const codec::Type& type,
            void* record) {
  const Json body = TRY(store.Get(kind, id));
  return FromBody(body, kind, id, type, record);
}

Status ReadAll(Store& store, std::string_view kind, const Query& query, const codec::Type& type,
               const std::function<void(void* record)>& take) {
  const std::vector<Json> bodies = TRY(store.List(kind, query));
  for (const Json& body : bodies) {
    const std::shared_ptr<void> record = type.make();
    // A list comes without the ids that its records are stored under.
    Status read = FromBody(body, kind, Text(body, "id", "?"), type, record.get());
    if (read) {
      take(record.get());
    } else if (query.strict) {
      return read;
    } else {
      Log(read.error().message);
    }
  }
  return {};
}

}  // namespace blastcell::store::detail
