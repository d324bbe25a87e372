#pragma once
#include <mutex>

#include "jobs/triage/attempt.h"
#include "report/evidence.h"

namespace blastcell::triage {

// Keeps the evidence of attempts, by hash, below one folder. Thread-safe.
class Locker {
 public:
  static constexpr report::EvidenceWriter::Limits kLimits = {128 << 20, uint64_t{4} << 30, 100'000};

  Locker(const Path& folder, Path scratch)
      : folder_(folder), scratch_(std::move(scratch)), writer_(folder, kLimits) {}

  // Adds all that a judged attempt has to show to `exhibit`. What cannot be had is named in its
  // `missing`. A core is large, so it is taken only `with_core`.
  void Collect(const Attempt& attempt, bool with_core, Exhibit& exhibit);
  // Takes over the artifacts of an exhibit from another locker.
  void Adopt(Exhibit& exhibit, const Locker& from);
  [[nodiscard]] Path PathOf(const Artifact& artifact) const {
    return folder_ / "files" / artifact.sha256;
  }

 private:
  void Add(Exhibit& exhibit, const std::string& name,
           const std::function<Status(const Sink&)>& produce);
  void AddBytes(Exhibit& exhibit, const std::string& name, std::string_view bytes);
  void AddGuestFile(Exhibit& exhibit, const std::string& name, sandbox::Sandbox& guest,
                    const std::string& path);
  Status AddNetwork(Exhibit& exhibit, const std::string& prefix, const sandbox::Sandbox& guest);
  void AddCollected(Exhibit& exhibit, const Attempt& attempt);

  Path folder_;
  Path scratch_;
  std::mutex mutex_;
  report::EvidenceWriter writer_;
};

}  // namespace blastcell::triage
