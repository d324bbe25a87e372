#include "server/api/commands.h"
#include "server/api/gate.h"
#include "tests/unit/support.h"

namespace blastcell::api {
namespace {

TEST(RateLimiter, AllowsABurstAndThenTheRateForEachCaller) {
  RateLimiter limiter(10);
  const Deadline start = Now();
  const auto admitted = [&](const char* caller, Millis later) {
    int count = 0;
    while (limiter.Admit(caller, start + later)) ++count;
    return count;
  };
  EXPECT_EQ(admitted("a", 0ms), 20);
  EXPECT_EQ(admitted("a", 500ms), 5);
  EXPECT_EQ(admitted("b", 500ms), 20);
  EXPECT_EQ(admitted("a", 1h), 20);
}

TEST(HostIsOurs, TakesAddressesAndListedNames) {
  for (const char* host : {"localhost:1", "127.0.0.1", "[::1]:80", "192.0.2.7", "LAB.example:1"}) {
    EXPECT_TRUE(HostIsOurs(host, {"lab.example"})) << host;
  }
  for (const char* host : {"", "other.example", "127.0.0.1.other.example", "localhost.example"}) {
    EXPECT_FALSE(HostIsOurs(host, {"lab.example"})) << host;
  }
}

TEST(WholeCharacters, HoldsBackOnlyAnUnfinishedOne) {
  const std::string text = "a\xf0\x9f\x92\xa5";
  for (size_t size = 1; size < text.size(); ++size) {
    EXPECT_EQ(WholeCharacters(text.substr(0, size)), 1U);
  }
  EXPECT_EQ(WholeCharacters(text), text.size());
  EXPECT_EQ(WholeCharacters("\x80\x80\x80\x80"), 4U);
}

}  // namespace
}  // namespace blastcell::api
