#pragma once
#include <optional>
#include <string>

// The regular expressions of case files. They take linear time, whatever a device answers.
namespace blastcell::firmware {

std::string PatternMistake(const std::string& pattern);  // Empty if there is none.
// The first group of the first match, or the whole match if there is no group.
std::optional<std::string> Search(const std::string& pattern, const std::string& bytes);

}  // namespace blastcell::firmware
