#pragma once
#include <string>
#include <string_view>

#include "jobs/detonate/identity.h"

namespace blastcell::detonate {

// What a file is, by its content. `name` only settles the language of a text that gives no other
// clue. If the file needs adjustments to run, they are made to `bytes`.
Identity Identify(std::string_view name, std::string& bytes);

Identity IdentifyElf(std::string_view bytes);
Identity IdentifyText(std::string_view name, std::string& bytes);

}  // namespace blastcell::detonate
