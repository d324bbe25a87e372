#pragma once
#include <span>

#include "behaviour/activity.h"

// Which program a process really runs, whatever it says of itself.
namespace blastcell::behaviour {

// The path by which its program was started. For a script that is the interpreter's.
const std::string& StartedAs(const Process& process);
// The arguments that this program got, with its own name first.
std::span<const std::string> ArgumentsOf(const Process& process);
// What the kernel calls a process that was started by `path`.
std::string_view ShortName(std::string_view path);
// Whether `name`, as argv[0] or as the kernel's short name, is an ordinary one for the process.
bool IsTrueName(const Process& process, std::string_view name);
bool StartedUnderFalseName(const Process& process);
// The file that an interpreter was told to run; "-" for its input, and "" for text or nothing.
std::string ScriptOf(const Process& process);

}  // namespace blastcell::behaviour
