#pragma once
#include <map>
#include <mutex>

#include "base/files.h"
#include "server/api/caller.h"

namespace blastcell::api {

// Who did what, as JSON Lines in FOLDER/audit.log. At kMaxBytes it becomes audit.log.1, in place of
// the one before. So that nobody can push the lines of others out, each caller has a daily
// allowance for each kind of line, and what exceeds it goes to a file of that caller's own.
// Thread-safe.
class AuditLog {
 public:
  static constexpr off_t kMaxBytes = 64 << 20;
  static constexpr off_t kMaxOverflowBytes = 16 << 20;
  enum class Kind { kChanges, kReads, kRefusals };

  explicit AuditLog(Path folder) : folder_(std::move(folder)) {}
  // A failure goes to the server's log.
  void Append(Kind kind, const AuditEntry& entry, Deadline now = Now());
  // Oldest first, from the last 4 MiB of audit.log.
  Expected<std::vector<AuditEntry>> Tail(size_t count);

 private:
  struct Allowance {
    Deadline full_at;  // When it will have refilled.
    Deadline next_notice;
  };

  Path folder_;
  std::mutex mutex_;
  std::map<std::pair<std::string, Kind>, Allowance> allowances_;
};

}  // namespace blastcell::api
