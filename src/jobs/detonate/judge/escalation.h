#pragma once
#include "jobs/detonate/report.h"

// Whether a run is followed by another.
namespace blastcell::detonate {

bool UsedNetwork(const Report& report);
bool IsIdle(const Report& report);     // It changed no file and contacted no host.
bool IsSilent(const Report& report);   // Nor did it print anything.
bool IsSettled(const Report& report);  // It proved harm, or the lab failed.
bool AsksWhoItIs(std::string_view sample);
// Why a run without root should be followed by one with it, or "". `asks` is AsksWhoItIs.
std::string WhyRoot(const Report& report, const std::vector<Doubt>& doubts,
                    const std::function<bool()>& asks);
// Why to run it on the deep tier too. Empty if that has nothing to add.
std::string WhyEscalate(const Report& report);
// For a run in which the lab did not keep up. One that found something is kept.
bool WorthRepeating(const Report& report);

}  // namespace blastcell::detonate
