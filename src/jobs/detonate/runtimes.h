#pragma once
#include "jobs/detonate/identity.h"

// Which built-in template has what a sample needs. Each is baked on first need.
namespace blastcell::detonate {

inline constexpr char kEmulator[] = "qemu-user";  // What a program for another processor lacks.

inline constexpr char kPersonaTemplate[] = "persona";

bool IsForeign(const Identity& identity);  // For another processor than the guest's.
// Whether it is linked to a C library that no template has, and that the lab builds instead.
bool NeedsUclibc(const Identity& identity);
bool NeedsMusl(const Identity& identity);
std::string TemplateFor(const Identity& identity);
// A tool of a larger template that the text looks for, as with `command -v gcc`, or "".
std::string ToolSought(std::string_view text);
// The one that has a program which `persona` lacks, or "".
std::string TemplateWith(std::string_view missing);

}  // namespace blastcell::detonate
