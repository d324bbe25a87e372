#pragma once
#include "behaviour/activity.h"

// Which program a process really runs, whatever it says of itself.
namespace blastcell::behaviour {

// The path by which its program was started. For a script that is the interpreter's.
const std::string& StartedAs(const Process& process);
// What the kernel calls a process that was started by `path`.
std::string_view ShortName(std::string_view path);
// Whether `name`, as argv[0] or as the kernel's short name, is an ordinary one for the process.
bool IsTrueName(const Process& process, std::string_view name);
bool StartedUnderFalseName(const Process& process);
bool IsInterpreter(std::string_view exe);
// The file that an interpreter was told to run; "-" for its input, and "" for text or nothing.
std::string ScriptOf(const Process& process);
// Whether the file holds secrets that this installed program is there to use, as ssh uses its keys.
bool IsOwnStore(const Process& process, std::string_view path);
// Whether every kernel module that the run loads, if any, came with the guest's kernel.
bool LoadsOnlyStockModules(const Activity& activity);

}  // namespace blastcell::behaviour
