#include <fcntl.h>

#include "engine/jail/warden/guards.h"

namespace blastcell::jail {

Expected<Fd> CreateCgroup(const Launch& launch) {
  if (launch.cgroup.empty()) return Fd();
  const Path folder = launch.cgroup;
  const Limits& limits = launch.spec.limits;
  constexpr uint64_t kPeriod = 100'000;
  TRY(MakeFolders(folder));
  TRY(WriteFile(folder / "memory.max", Cat(limits.memory_bytes + limits.tmp_bytes)));
  TRY(WriteFile(folder / "pids.max", Cat(limits.tasks)));
  TRY(WriteFile(folder / "cpu.max", Cat(limits.cpus * kPeriod, " ", kPeriod)));
  return OpenFile(folder, O_RDONLY | O_DIRECTORY);
}

}  // namespace blastcell::jail
