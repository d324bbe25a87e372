#include "engine/sandbox/admission.h"

#include <sys/statvfs.h>

#include <thread>

#include "base/text.h"

namespace blastcell::sandbox {
namespace {

constexpr uint64_t kVmmBytes = 32 << 20;
constexpr Millis kSettlingTime = 2s;

// A figure of /proc/meminfo or /proc/PID/status.
uint64_t BytesIn(const Path& file, std::string_view label) {
  const std::string text = ReadFile(file).value_or("");
  const size_t at = text.find(label);
  return at == std::string::npos ? 0 : std::strtoull(&text[at + label.size()], nullptr, 10) << 10;
}

}  // namespace

uint64_t ExpectedMemory(const vmm::Machine& machine) {
  return kVmmBytes + (uint64_t{machine.memory_mb} << 20) / 8;
}

uint64_t TotalMemory() { return BytesIn("/proc/meminfo", "MemTotal:"); }
uint64_t AvailableMemory() { return BytesIn("/proc/meminfo", "MemAvailable:"); }

bool HostHasRoom(const LabSettings& settings, uint64_t memory_bytes) {
  std::error_code unknown;
  return AvailableMemory() >= settings.spare_memory_bytes + memory_bytes &&
         std::filesystem::space(settings.home, unknown).available >= settings.spare_disk_bytes;
}

uint64_t AnonymousMemoryOf(pid_t pid) { return BytesIn(Cat("/proc/", pid, "/status"), "RssAnon:"); }

bool Admission::HostIsStarving() const {
  return AvailableMemory() < std::min<uint64_t>(settings_.spare_memory_bytes / 2, 1 << 30);
}

Expected<Admission::Ticket> Admission::TryAdmit(uint64_t need) {
  const std::lock_guard lock(mutex_);
  if (*running_ >= settings_.max_sandboxes) {
    return Fail(Fault::kBusy, "the limit of ", settings_.max_sandboxes,
                " running sandboxes is reached");
  }
  struct statvfs disk {};
  if (statvfs(settings_.home.c_str(), &disk) == 0 &&
      disk.f_bavail * disk.f_frsize < settings_.spare_disk_bytes) {
    return Fail(Fault::kNoSpace, "the state folder's disk has ",
                FormatSize(disk.f_bavail * disk.f_frsize), " free, and ",
                FormatSize(settings_.spare_disk_bytes), " is kept spare; try `blastcell gc`");
  }
  std::erase_if(promised_, [](const auto& promise) { return promise.first < Now(); });
  uint64_t wanted = settings_.spare_memory_bytes + need;
  for (const auto& [until, bytes] : promised_) wanted += bytes;
  if (const uint64_t available = AvailableMemory(); available < wanted) {
    return Fail(Fault::kBusy, "the host has ", FormatSize(available), " of free memory, and needs ",
                FormatSize(wanted), " to start another sandbox");
  }
  promised_.emplace_back(After(kSettlingTime), need);
  ++*running_;
  return Ticket(running_.get(), [running = running_](void*) { --*running; });
}

Expected<Admission::Ticket> Admission::Admit(uint64_t memory_bytes, Millis patience,
                                             const Progress& progress) {
  const Deadline limit = After(patience);
  for (bool told = false;; told = true) {
    Expected<Ticket> ticket = TryAdmit(memory_bytes);
    if (ticket || Now() >= limit) return ticket;
    if (!told) progress("waiting for room: " + ticket.error().message);
    std::this_thread::sleep_for(50ms);
  }
}

}  // namespace blastcell::sandbox
