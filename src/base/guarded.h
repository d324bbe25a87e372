#pragma once
#include <exception>
#include <type_traits>

#include "base/expected.h"

namespace blastcell {

// Calls `work`, which returns an Expected, and turns an exception into an error. An exception that
// leaves a thread ends the whole server, so every thread does its work through this.
template <typename Work>
std::invoke_result_t<Work> Guarded(Work&& work) try {
  return std::forward<Work>(work)();
} catch (const std::exception& error) {
  return Fail(Fault::kLab, "internal error: ", error.what());
}

}  // namespace blastcell
