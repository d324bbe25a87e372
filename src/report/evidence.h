#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "base/files.h"

namespace blastcell::report {

struct StoredFile {
  std::string sha256;
  uint64_t size = 0;
  std::string name;  // "files/<sha256>", relative to the job's output.
};

// The one way in which a guest's files reach the host's disk. Each is named by its SHA-256 and is
// never executable, so the guest chooses neither a path nor a mode. Not thread-safe.
class EvidenceWriter {
 public:
  struct Limits {
    uint64_t file_bytes = 64 << 20;
    uint64_t total_bytes = 256 << 20;
    uint64_t files = 2000;
  };
  EvidenceWriter(Path output, Limits limits) : output_(std::move(output)), left_(limits) {}
  explicit EvidenceWriter(Path output) : EvidenceWriter(std::move(output), Limits{}) {}

  // Stores what `produce` writes to the sink that it is given. Past a limit the sink fails with
  // kConflict, naming the limit, and nothing is kept. Equal content is stored and counted once.
  Expected<StoredFile> Add(const std::function<Status(const Sink&)>& produce);
  Expected<StoredFile> AddBytes(std::string_view bytes);
  [[nodiscard]] Path PathOf(const StoredFile& file) const { return output_ / file.name; }

 private:
  Path output_;
  Limits left_;
};

}  // namespace blastcell::report
