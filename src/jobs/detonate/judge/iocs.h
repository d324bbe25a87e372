#pragma once
#include <set>

#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// The fake internet keeps this much of a request's path, and ends a longer one with "...".
inline constexpr size_t kRecordedPathBytes = 8 << 10;

// Those that the fake internet gave out for names.
std::set<std::string> MadeUpAddresses(const model::Traffic& network);

// The `iocs` of a report: what the sample itself chose, and nothing that the lab made up. `placed`
// holds the SHA-256 of each file that the lab put in the guest.
std::vector<Ioc> FindIocs(const Report& report, const std::string& hostname,
                          const std::map<std::string, std::string>& placed);
// The values that would have `detect`, had the verdict been an alarming one.
std::set<std::string> WorthAnAlert(const Report& report);
// Adds each web address that is new, and its domain.
void AddLinks(std::vector<Ioc>& iocs, const std::vector<std::string>& links,
              const std::string& context, bool detect);

}  // namespace blastcell::detonate
