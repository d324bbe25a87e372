#pragma once
#include "jobs/detonate/identity.h"

// Which built-in template has what a sample needs. Each is baked on first need.
namespace blastcell::detonate {

inline constexpr char kPersonaTemplate[] = "persona";

bool IsForeign(const Identity& identity);  // For another processor than the guest's.
std::string TemplateFor(const Identity& identity);
// The one that has a program or a Python module which `persona` lacks, or "".
std::string TemplateWith(std::string_view missing);

}  // namespace blastcell::detonate
