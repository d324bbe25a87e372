#include "jobs/detonate/scan_run.h"

#include <fcntl.h>

#include <set>

#include "base/text.h"
#include "jobs/detonate/judge/iocs.h"
#include "jobs/detonate/judge/payloads.h"
#include "jobs/detonate/sample.h"

namespace blastcell::detonate {

void ScanRun(Yara& yara, const Remains& remains, Report& report) {
  std::set<std::string> scanned = {remains.sample_sha256};
  for (const behaviour::FileChange* file : remains.changes.All()) {
    if (!file->content || !scanned.insert(file->content->sha256).second) continue;
    yara.Scan(OpenFile(remains.evidence / file->content->name, O_RDONLY),
              {file->path, file->path, file->process}, report);
  }
  for (const behaviour::Content& content : remains.activity.contents) {
    if (content.origin != behaviour::Content::Origin::kMemory) continue;
    const std::string what = "the memory of " + remains.activity.Find(content.process)->exe;
    yara.Scan(OpenFile(content.path, O_RDONLY), {what, "", content.process}, report);
  }
  for (const Payload& payload : PayloadsOf(report.traffic())) {
    yara.Scan(payload.body.empty() ? MemoryFile(payload.text)
                                   : OpenFile(remains.evidence / payload.body, O_RDONLY),
              {"what it sent to " + payload.host}, report);
  }
  if (remains.changes.unkept > 0) report.MarkIncomplete("YARA did not see every file and process");
}

Status AddMemoryIocs(const behaviour::Activity& activity, Report& report) {
  constexpr size_t kMaxProcesses = 50;
  size_t count = 0;
  for (const behaviour::Content& content : activity.contents) {
    const behaviour::Process& process = *activity.Find(content.process);
    if (content.origin != behaviour::Content::Origin::kMemory || process.forked) continue;
    if (++count > kMaxProcesses) {
      report.AddNote(
          Cat("indicators were drawn from the memory of the first ", kMaxProcesses, " programs"));
      break;
    }
    const Sample memory = TRY(Sample::Examine(content.path, ""));
    AddLinks(report.iocs, memory.facts.urls, ValidUtf8("in the memory of " + process.exe), false);
  }
  return {};
}

}  // namespace blastcell::detonate
