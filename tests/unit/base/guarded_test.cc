#include "base/guarded.h"

#include <thread>

#include "tests/unit/support.h"

namespace blastcell {
namespace {

TEST(Guarded, AnExceptionInAThreadBecomesAFailureOfTheLab) {
  Expected<int> result;
  std::thread([&] {
    result = Guarded([]() -> Expected<int> { throw std::length_error("too long"); });
  }).join();
  EXPECT_EQ(ErrorOf(result), "internal error: too long");
  EXPECT_EQ(result.error().fault, Fault::kLab);
  EXPECT_EQ(Must(Guarded([]() -> Expected<int> { return 7; })), 7);
}

}  // namespace
}  // namespace blastcell
