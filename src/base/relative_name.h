#pragma once
#include <string_view>

#include "base/expected.h"

namespace blastcell {

// For a file name that came from the other side. kBadInput unless it is a relative path that stays
// below its folder: at most 2,048 bytes and 64 levels, with no empty, "." or ".." part. Any other
// bytes but NUL are fine.
Status CheckRelativeName(std::string_view name);

}  // namespace blastcell
