#pragma once
#include <string>
#include <vector>

#include "base/expected.h"

namespace blastcell::jail {

// The BPF program that allows the common system calls and `extra`. All others fail with ENOSYS,
// and calls of another architecture kill the program. Each distinct list is compiled once.
Expected<std::string> SeccompFilter(const std::vector<std::string>& extra);

}  // namespace blastcell::jail
