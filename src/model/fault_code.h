#pragma once
#include <string_view>

#include "base/expected.h"

// The public word for a Fault: the `code` of a failed job and of the API's errors.
namespace blastcell::model {

std::string_view CodeOf(Fault fault);
Fault FaultOf(std::string_view code);  // kLab for an unknown one.

}  // namespace blastcell::model
