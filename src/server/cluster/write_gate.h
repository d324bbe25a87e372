#pragma once
#include "server/cluster/leases.h"

namespace blastcell::cluster {

inline constexpr char kWriterKind[] = "writer";

// Keeps writers and the collector apart. A writer relies on chunks that no record names yet, some
// of them old ones that look like garbage. Each side first takes its lease and then looks for the
// other's, so at least one of them sees the other. Thread-safe.
class WriteGate {
 public:
  explicit WriteGate(Leases& leases);

  // Hold the result from the first chunk until the record is written, and Check it just before.
  Expected<LeasePtr> EnterToWrite();
  Expected<LeasePtr> EnterToDelete();  // kBusy if writers stay for 10 seconds.
  static Status Check(const Lease& lease);

 private:
  Expected<LeasePtr> JoinWriters();

  Leases& leases_;
  const std::string id_;
  std::mutex mutex_;
  size_t writers_ = 0;
  LeasePtr lease_;  // One for all of this process's writers.
};

}  // namespace blastcell::cluster
