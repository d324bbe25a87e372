#pragma once
#include <mutex>
#include <string>

#include "engine/jail/jail.h"

namespace blastcell::vmm {

// Why a VMM died: what we noted, or else the end of what it printed. Thread-safe.
class ExitReason {
 public:
  // Returns the descriptor for the VMM's standard error. It never blocks the VMM.
  Expected<Fd> Open();
  void Logged(std::string_view lines);  // For a VMM that logs elsewhere.
  // Notes the cause, and kills the VMM before its guest can learn of the failure.
  void DiskFailed(const Error& error, const jail::Jail& jail);
  // Empty while the VMM lives, and if its guest shut down, reset or panicked.
  std::string Explain(std::string_view vmm, const jail::Jail& jail);
  // When a call failed because the VMM died, its own words say more than our broken socket does.
  Status Explain(std::string_view vmm, const jail::Jail& jail, Status status);

 private:
  std::mutex mutex_;
  Fd printed_;
  std::string logged_;
  std::string reason_;
};

}  // namespace blastcell::vmm
