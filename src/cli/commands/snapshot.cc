#include "base/text.h"
#include "cli/flags.h"
#include "cli/listing.h"
#include "cli/transfer.h"
#include "server/client/messages/snapshots.h"

namespace blastcell::cli {
namespace {

Row SnapshotRow(const api::Snapshot& one) {
  return {one.id,
          one.template_,
          one.sandbox_id,
          FormatSize(one.size_bytes),
          ShortTime(one.created_at),
          FormatPairs(one.metadata)};
}

void AddSnapshotList(Command& command) {
  auto& query = command.Keep<api::SnapshotQuery>();
  command.Option("--meta", query.meta, "Only those with this metadata; repeatable").Shown("K=V");
  command.Run([&query](Session& session) {
    return PrintList(session, client::WithQuery("/v1/snapshots", query),
                     {"ID", "TEMPLATE", "SANDBOX", "SIZE", "CREATED", "METADATA"}, SnapshotRow);
  });
}

}  // namespace

void AddSnapshotCommand(Command& root) {
  Command& group = root.Add("snapshot", "List, move and delete snapshots");
  AddSnapshotList(group.Add("ls", "List them"));
  AddForEach(group, "rm", "Delete them; `gc` then frees their files", "DELETE", "/v1/snapshots");
  AddChown(group, "/v1/snapshots");
  AddSnapshotTransfer(group);
}

}  // namespace blastcell::cli
