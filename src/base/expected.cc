#include "base/expected.h"

#include <system_error>

namespace blastcell {

Failure FailWithCode(int code, const std::string& what) {
  const Fault fault = code == ENOSPC || code == EDQUOT ? Fault::kNoSpace : Fault::kLab;
  return Fail(fault, what, ": ", std::generic_category().message(code));
}

Failure Within(const std::string& context, const Error& error) {
  return Fail(error.fault, context, ": ", error.message);
}

}  // namespace blastcell
