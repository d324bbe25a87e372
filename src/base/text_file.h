#pragma once
#include <string>
#include <string_view>

#include "base/expected.h"

namespace blastcell {

// A text file as people save it (a BOM, UTF-16, CRLF or CR) as UTF-8 with line feeds. Without a
// BOM the bytes are taken for UTF-8. One that belongs to no character is kBadInput.
Expected<std::string> NormalizeText(std::string_view bytes);

// The same for published detection rules, whose comments are often in Latin-1. Such a byte is
// spelled \xNN, which in a YARA string is that same byte.
Expected<std::string> NormalizeRules(std::string_view bytes);

}  // namespace blastcell
