#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "base/expected.h"

namespace blastcell::detonate {

// The disk blocks that an ext4 journal's committed transactions write, by block number. `read`
// gives one of the journal's `length` blocks.
Expected<std::map<uint64_t, std::string>> ReplayJournal(
    const std::function<Expected<std::string>(uint64_t index)>& read, uint64_t length);

}  // namespace blastcell::detonate
