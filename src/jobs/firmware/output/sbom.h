#pragma once
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

inline constexpr char kSbomFile[] = "sbom.cdx.json";

// A report's components as a CycloneDX 1.5 document.
std::string Sbom(const Report& report);

}  // namespace blastcell::firmware
