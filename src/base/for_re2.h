#pragma once
#include <re2/re2.h>

#include <string_view>

namespace blastcell {

// Debian 13's RE2 takes Abseil's string_view, to which the standard one does not convert.
inline re2::StringPiece ForRe2(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace blastcell
