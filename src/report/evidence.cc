#include "report/evidence.h"

#include <fcntl.h>

#include <cstdio>

#include "base/hash.h"
#include "base/text.h"

namespace blastcell::report {

Expected<StoredFile> EvidenceWriter::Add(const std::function<Status(const Sink&)>& produce) {
  if (left_.files == 0) return Fail(Fault::kConflict, "no more files can be kept");
  TRY(MakeFolders(output_ / "files"));
  // Not synced here: the job's runner makes all of the output durable at once.
  const Path partial = output_ / "files" / "partial";
  const Fd file = TRY(OpenFile(partial, O_WRONLY | O_CREAT | O_TRUNC, 0644));
  Hasher hasher;
  StoredFile stored;
  const Status produced = produce([&](std::string_view bytes) -> Status {
    stored.size += bytes.size();
    if (stored.size > left_.file_bytes) {
      return Fail(Fault::kConflict, "it is larger than ", FormatSize(left_.file_bytes));
    }
    if (stored.size > left_.total_bytes) return Fail(Fault::kConflict, "no more bytes can be kept");
    hasher.Add(bytes);
    return WriteAll(file.get(), bytes);
  });
  stored.sha256 = hasher.Finish();
  stored.name = "files/" + stored.sha256;
  if (!produced || Exists(PathOf(stored))) {
    RemoveTree(partial);
    TRY(Status(produced));
    return stored;
  }
  if (rename(partial.c_str(), PathOf(stored).c_str()) != 0) return FailErrno("cannot keep a file");
  --left_.files;
  left_.total_bytes -= stored.size;
  return stored;
}

Expected<StoredFile> EvidenceWriter::AddBytes(std::string_view bytes) {
  return Add([bytes](const Sink& sink) { return sink(bytes); });
}

}  // namespace blastcell::report
