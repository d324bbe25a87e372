#pragma once
#include <string>
#include <vector>

#include "codec/type.h"

// Described values of any type, for code that shows or searches them.
namespace blastcell::report {

// Without JSON's punctuation: "a, b" for a list, "k: v" for a struct or a map, "yes", "no".
std::string Plain(codec::View value);

// What a value holds. A struct's members and a map's entries have names; a list's items, and what
// is in an optional or a variant, have none.
std::vector<codec::Field> PartsOf(codec::View value);

}  // namespace blastcell::report
