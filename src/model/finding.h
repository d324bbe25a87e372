#pragma once
#include <algorithm>

#include "codec/describe.h"

namespace blastcell::model {

enum class Severity { kInfo, kLow, kMedium, kHigh };
BOOST_DESCRIBE_ENUM(Severity, kInfo, kLow, kMedium, kHigh)

// What a signature and a firmware finding have in common.
struct Finding {
  std::string id;
  std::string title;
  Severity severity = Severity::kLow;
};
BOOST_DESCRIBE_STRUCT(Finding, (), (id, title, severity))

// The worst first, and otherwise as they were.
template <std::derived_from<Finding> T>
void SortBySeverity(std::vector<T>& findings) {
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
}

}  // namespace blastcell::model
