#pragma once
#include <atomic>
#include <memory>
#include <mutex>

#include "engine/sandbox/lab.h"

namespace blastcell::sandbox {

// Decides whether the host has room for one more running guest. Guests share the memory that they
// have not written, so each is expected to need only a part of its size. Thread-safe.
class Admission {
 public:
  explicit Admission(const LabSettings& settings) : settings_(settings) {}

  // Counts as a running guest for as long as it is held.
  using Ticket = std::shared_ptr<void>;
  // Queues for up to `patience`, then gives kBusy or kNoSpace with the reason.
  Expected<Ticket> Admit(uint64_t memory_bytes, Millis patience, const Progress& progress);
  // Whether guests have grown so far that one must go, lest the host run out of memory.
  [[nodiscard]] bool HostIsStarving() const;

 private:
  Expected<Ticket> TryAdmit(uint64_t need);

  const LabSettings& settings_;
  std::mutex mutex_;
  std::vector<std::pair<Deadline, uint64_t>>
      promised_;  // To guests too new to show in the figures.
  std::shared_ptr<std::atomic<uint32_t>> running_ = std::make_shared<std::atomic<uint32_t>>(0);
};

uint64_t ExpectedMemory(const vmm::Machine& machine);  // In bytes, with its VMM.
uint64_t TotalMemory();
uint64_t AvailableMemory();
// Whether so much more memory can be had, with the spare memory and disk left alone.
bool HostHasRoom(const LabSettings& settings, uint64_t memory_bytes);

// What a process holds that nothing else shares, in bytes.
uint64_t AnonymousMemoryOf(pid_t pid);

}  // namespace blastcell::sandbox
