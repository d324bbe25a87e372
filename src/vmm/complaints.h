#pragma once
#include <mutex>
#include <string>

#include "base/fd.h"

namespace blastcell::vmm {

// Why a VMM died: what we noted, or else the end of what it printed. Thread-safe.
class Complaints {
 public:
  // Returns the descriptor for the VMM's standard error. It never blocks the VMM.
  Expected<Fd> Open();
  void Note(const std::string& reason);  // The first one stays.
  // `status` is the VMM's. Empty for 0, which means that the guest shut down, reset or panicked.
  std::string Explain(std::string_view vmm, int status);

 private:
  std::mutex mutex_;
  Fd printed_;
  std::string reason_;
};

}  // namespace blastcell::vmm
