#pragma once
#include "codec/type.h"

namespace blastcell::api {

// One line of JSON, in which all that is not ASCII is escaped.
std::string AsciiJson(codec::View value);

}  // namespace blastcell::api
