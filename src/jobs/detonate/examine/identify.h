#pragma once
#include <string>
#include <string_view>

#include "jobs/detonate/identity.h"
#include "jobs/detonate/static_facts.h"

namespace blastcell::detonate {

// What a file is, by its content and its name. If it needs adjustments to run, they are made to
// `bytes`. Packages and office documents are only known as archives here.
Identity Identify(std::string_view name, std::string& bytes);
Identity IdentifyElf(std::string_view bytes);
Identity IdentifyText(std::string_view name, std::string& bytes);
// For text without a #! line.
Identity IdentifyLanguage(std::string_view name, const std::vector<std::string>& lines);

StaticFacts FindStaticFacts(std::string_view bytes);
void AddElfFacts(std::string_view bytes, StaticFacts& facts);
// Near the entropy that so many random bytes would have.
bool LooksRandom(std::string_view bytes);

}  // namespace blastcell::detonate
