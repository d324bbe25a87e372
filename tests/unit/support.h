#pragma once
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include "base/files.h"

namespace blastcell {

// The value of an Expected; an error fails the test with its message.
template <typename T>
T Must(Expected<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return detail::Unwrap(std::move(result));
}

// The message of the error that `result` should hold.
template <typename T>
std::string ErrorOf(const Expected<T>& result) {
  return result ? "(no error)" : result.error().message;
}

inline TempFolder TestFolder() { return Must(TempFolder::Create(testing::TempDir())); }

inline Path Fixtures() { return "tests/fixtures"; }  // Tests run from the checkout's root.

using testing::HasSubstr;

}  // namespace blastcell
