#pragma once
#include "jobs/firmware/report.h"
#include "jobs/firmware/shims.h"

// What may get a boot further, judged by what its processes asked for in vain.
namespace blastcell::firmware {

// In the order in which they are tried: the less a repair changes, the sooner.
enum class Repair { kDevices, kProc, kInterfaces, kNoDefaults, kUnsetNvram, kSkipProgram, kIoctls };
inline constexpr Repair kRepairs[] = {
    Repair::kDevices,    Repair::kProc,        Repair::kInterfaces, Repair::kNoDefaults,
    Repair::kUnsetNvram, Repair::kSkipProgram, Repair::kIoctls};

bool IsHeldUp(const device::Survey& survey);  // By a program that another waits for.
// kRepairs, but first the stub for such a program, and the kind of what a process keeps asking for.
std::vector<Repair> RepairsInOrder(const device::Survey& survey);
// `shims` with all that the survey calls for of that kind. They are equal if it calls for nothing.
Shims WithRepair(Shims shims, Repair kind, const device::Survey& survey,
                 const std::string& web_server);
// `shims` with that kind as it is in `original`.
Shims WithoutRepair(Shims shims, Repair kind, const Shims& original);
// One for each kind that is in use.
std::vector<Intervention> InterventionsFor(const Shims& shims);

// Sentences on the processes that hold the boot up, and on the hardware that is still missing.
std::vector<std::string> Diagnose(const device::Survey& survey);

}  // namespace blastcell::firmware
