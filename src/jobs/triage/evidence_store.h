#pragma once
#include <mutex>

#include "jobs/triage/attempt.h"
#include "jobs/triage/judge/version_evidence.h"
#include "report/evidence.h"

namespace blastcell::triage {

// Keeps the evidence of attempts, by hash, below one folder. Thread-safe.
class EvidenceStore {
 public:
  static constexpr report::EvidenceWriter::Limits kLimits = {128 << 20, uint64_t{4} << 30, 100'000};

  EvidenceStore(const Path& folder, Path scratch)
      : folder_(folder), scratch_(std::move(scratch)), writer_(folder, kLimits) {}

  // Adds all that a judged attempt has to show to `kept`. What cannot be had is named in its
  // `missing`. `core` is the guest's core file to take, or empty.
  void Collect(const Attempt& attempt, const std::string& core, KeptAttempt& kept);
  // Takes over the files of an attempt from another store.
  void Adopt(KeptAttempt& kept, const EvidenceStore& from);
  [[nodiscard]] Path PathOf(const EvidenceFile& file) const {
    return folder_ / "files" / file.sha256;
  }

 private:
  void Add(KeptAttempt& kept, const std::string& name,
           const std::function<Status(const Sink&)>& produce);
  void AddBytes(KeptAttempt& kept, const std::string& name, std::string_view bytes);
  void AddGuestFile(KeptAttempt& kept, const std::string& name, sandbox::Sandbox& guest,
                    const std::string& path);
  Status AddNetwork(KeptAttempt& kept, const std::string& prefix, const sandbox::Sandbox& guest);
  void AddCollected(KeptAttempt& kept, const Attempt& attempt);

  Path folder_;
  Path scratch_;
  std::mutex mutex_;
  report::EvidenceWriter writer_;
};

}  // namespace blastcell::triage
