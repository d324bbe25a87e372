#include "base/json.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/listing.h"
#include "cli/transfer.h"

namespace blastcell::cli {
namespace {

void AddList(Command& command) {
  auto& meta = command.Keep<std::vector<std::string>>();
  command.Option("--meta", meta, "Only those with this metadata; repeatable").Shown("K=V");
  command.Run([&meta](Session& session) {
    return PrintList(session, http::WithQuery("/v1/snapshots", MetaQuery(meta)),
                     {"ID", "TEMPLATE", "SANDBOX", "SIZE", "CREATED", "METADATA"},
                     [](const Json& one) {
                       return Row{Text(one, "id"),
                                  Text(one, "template"),
                                  Text(one, "sandbox_id"),
                                  FormatSize(Integer(one, "size_bytes")),
                                  ShortTime(one, "created_at"),
                                  FormatPairs(Member(one, "metadata"))};
                     });
  });
}

}  // namespace

void AddSnapshotCommand(Command& root) {
  Command& group = root.Add("snapshot", "List, move and delete snapshots");
  AddList(group.Add("ls", "List them"));
  AddForEach(group, "rm", "Delete them; `gc` then frees their files", "DELETE", "/v1/snapshots");
  AddChown(group, "/v1/snapshots");
  AddExportAndImport(group, "id");
}

}  // namespace blastcell::cli
