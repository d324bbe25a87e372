#pragma once
#include <compare>
#include <string>
#include <string_view>
#include <vector>

// How the names of versions compare.
namespace blastcell::triage {

// Oldest first, as the ecosystem of `purl` sorts them: 1.9 before 1.10, and 2.0rc1 before 2.0.
// A main branch comes last. Other names, such as commit hashes, keep their places.
void SortVersions(std::vector<std::string>& versions, std::string_view purl = "");

// As that ecosystem sees it. 2.0 equals 2.0.0.
std::weak_ordering CompareVersions(std::string_view a, std::string_view b, std::string_view purl);
bool IsPreRelease(std::string_view version, std::string_view purl);
bool IsNumbered(std::string_view version);  // It begins with a number, perhaps after a v.

// Whether `version` stands in `reported` as a whole: 3.1.2 is in "Jinja v3.1.2", not in "3.1.20".
// A short hash is in its full one.
bool Mentions(std::string_view reported, std::string_view version);
// A name such as `main`, which says nothing of the version that a guest should report.
bool IsMainBranch(std::string_view version);

}  // namespace blastcell::triage
