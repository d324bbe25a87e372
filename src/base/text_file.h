#pragma once
#include <string>
#include <string_view>

#include "base/expected.h"

namespace blastcell {

// A text file as people save it (a BOM, UTF-16, CRLF or CR) as UTF-8 with line feeds. Without a
// BOM the bytes are taken for UTF-8, and any that belongs to no character is spelled \xNN.
Expected<std::string> NormalizeText(std::string_view bytes);

}  // namespace blastcell
