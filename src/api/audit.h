#pragma once
#include <mutex>

#include "base/files.h"
#include "base/json_fwd.h"

namespace blastcell::api {

// Who did what, as JSON Lines. At kMaxBytes the file becomes FILE.1, in place of the one before.
// Thread-safe.
class AuditLog {
 public:
  static constexpr off_t kMaxBytes = 64 << 20;

  explicit AuditLog(Path file) : path_(std::move(file)) {}
  void Append(const Json& entry);     // A failure goes to the server's log.
  Expected<Json> Tail(size_t count);  // Oldest first, from the last 4 MiB.

 private:
  Path path_;
  std::mutex mutex_;
};

}  // namespace blastcell::api
