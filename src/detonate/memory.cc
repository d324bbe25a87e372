#include "detonate/memory.h"

#include <fcntl.h>

#include "base/json.h"

namespace blastcell::detonate {

Status KeepGuestMemory(sandbox::Sandbox& guest, const Path& output, Json& report) {
  const bool paused = guest.Pause().has_value();  // A dead guest is still enough.
  const Status dumped = OpenFile(output / "memory.raw", O_RDWR | O_CREAT | O_TRUNC, 0644)
                            .and_then([&](const Fd& file) { return guest.DumpMemory(file.get()); });
  if (paused) TRY(guest.Resume());
  if (dumped) report["memory"]["image"] = "memory.raw";
  return dumped;
}

Status KeepProcessMemory(const Activity& activity, report::EvidenceWriter& evidence, Json& report) {
  Json& list = report["memory"]["processes"] = Json::array();
  for (const Content& content : activity.contents) {
    if (content.origin != Content::Origin::kMemory) continue;
    const report::StoredFile stored = TRY(evidence.AddBytes(content.bytes));
    list.push_back({{"process", content.process}, {"stored", stored.name}, {"size", stored.size}});
  }
  return {};
}

}  // namespace blastcell::detonate
