#pragma once
#include <string_view>

#include "base/expected.h"

// How a Fault travels: as an HTTP status, and as the `code` of an error body.
namespace blastcell::http {

int StatusOf(Fault fault);
std::string_view CodeOf(Fault fault);
Fault FaultOf(std::string_view code);  // kLab for an unknown one.

}  // namespace blastcell::http
