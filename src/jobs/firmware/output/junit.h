#pragma once
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

inline constexpr char kJUnitFile[] = "junit.xml";

// A report's cases as JUnit XML.
std::string JUnit(const Report& report);

}  // namespace blastcell::firmware
