#pragma once
#include <string>
#include <string_view>
#include <vector>

// How the names of versions compare.
namespace blastcell::triage {

// Oldest first, with 1.9 before 1.10 and 2.0rc1 before 2.0. A list with anything but numbered
// versions, such as commit hashes, keeps its order.
void SortVersions(std::vector<std::string>& versions);

// Whether `version` stands in `reported` as a whole: 3.1.2 is in "Jinja v3.1.2", not in "3.1.20".
bool Mentions(std::string_view reported, std::string_view version);

}  // namespace blastcell::triage
