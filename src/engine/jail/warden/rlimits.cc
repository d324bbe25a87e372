#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

#include "engine/jail/warden/guards.h"

namespace blastcell::jail {
namespace {

constexpr uint64_t kStackBytes = 2 << 20;
constexpr uint64_t kLibraryBytes = 256 << 20;  // Address space, but the host's shared page cache.

// No rlimit bounds a rate of CPU use, so without a cgroup the program gets only some processors.
Status KeepToProcessors(uint32_t count) {
  cpu_set_t allowed;
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return FailErrno("sched_getaffinity");
  const int first = std::max(sched_getcpu(), 0);  // The scheduler started us on an idle one.
  for (int step = 0; step < CPU_SETSIZE && count > 0; ++step) {
    const int cpu = (first + step) % CPU_SETSIZE;
    if (!CPU_ISSET(cpu, &allowed)) continue;
    CPU_SET(cpu, &chosen);
    --count;
  }
  if (sched_setaffinity(0, sizeof chosen, &chosen) != 0) return FailErrno("sched_setaffinity");
  return {};
}

}  // namespace

Status ApplyRlimits(const Launch& launch) {
  const Limits& limits = launch.spec.limits;
  const std::pair<__rlimit_resource, rlim_t> wanted[] = {
      {RLIMIT_AS, limits.memory_bytes + kLibraryBytes + limits.tasks * kStackBytes},
      {RLIMIT_STACK, kStackBytes},
      {RLIMIT_FSIZE, std::max(limits.file_bytes, limits.tmp_bytes)},
      {RLIMIT_CPU, limits.cpu_seconds == 0 ? RLIM_INFINITY : limits.cpu_seconds},
      {RLIMIT_NPROC, limits.tasks},
      {RLIMIT_NOFILE, limits.open_files},
      {RLIMIT_CORE, 0},
      {RLIMIT_RTPRIO, 0}};
  for (const auto& [resource, value] : wanted) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, value);
    if (setrlimit(resource, &limit) != 0) return FailErrno("cannot set a resource limit");
  }
  // One more than its share, so that its I/O threads are not stuck behind the busy ones.
  return launch.cgroup.empty() ? KeepToProcessors(limits.cpus + 1) : Status();
}

}  // namespace blastcell::jail
