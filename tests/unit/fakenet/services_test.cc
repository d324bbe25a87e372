#include "base/text.h"
#include "tests/unit/fakenet/harness.h"
#include "tests/unit/support.h"

namespace blastcell::network::helper {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

TEST(Services, AreChosenByTheFirstBytesOrThePort) {
  for (const Seed& seed : TcpSeeds()) {
    Harness lab;
    lab.Talk(seed.port, seed.bytes);
    EXPECT_THAT(lab.Values(Kind::kConnection, "service"), ElementsAre(seed.service));
    EXPECT_THAT(lab.Values(Kind::kConnection, "data"), ElementsAre()) << seed.service;
  }
  for (const Seed& seed : UdpSeeds()) {
    Harness lab;
    EXPECT_EQ(lab.Send(seed.port, seed.bytes).has_value(), seed.service != "syslog"s);
    EXPECT_THAT(lab.Values(Kind::kConnection, "service"), ElementsAre(seed.service));
  }
  EXPECT_THAT(Harness().Talk(25, "GET / HTTP/1.0\r\n\r\n"), testing::StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(Harness().Talk(25, ""), testing::StartsWith("220 "));
  EXPECT_EQ(Harness().Talk(26, ""), "");
}

TEST(Services, HttpTakesWhatAStrictParserWouldRefuse) {
  Harness lab;
  lab.Talk(80, "GET /run?cmd=cat /etc/passwd HTTP/1.0\nhost:A.Example:80\nno colon\n\n");
  EXPECT_THAT(lab.Values(Kind::kHttp, "path"), ElementsAre("/run?cmd=cat /etc/passwd"));
  EXPECT_THAT(lab.Values(Kind::kHttp, "host"), ElementsAre("a.example"));
}

TEST(Services, WhatHttpCannotReadIsKeptWhole) {
  for (const std::string& input :
       {"GET /half"s, "GET /" + std::string(200'000, 'A') + " HTTP/1.1\r\n\r\n"}) {
    Harness lab;
    lab.Talk(80, input);
    EXPECT_EQ(Join(lab.Values(Kind::kConnection, "data"), ""), input);
  }
}

TEST(Services, Mqtt5) {
  Harness lab;
  EXPECT_EQ(Hex(lab.Talk(1883, TcpSeeds()[6].bytes)),
            "2003000000"
            "40020001"
            "900400020001"
            "d000");
  EXPECT_THAT(lab.Values(Kind::kCredential, "password"), ElementsAre("p"));
  EXPECT_THAT(lab.Values(Kind::kMessage, "text"), ElementsAre("CONNECT i", "m", "SUBSCRIBE"));
}

TEST(Services, ARepeatedTftpBlockIsStoredOnce) {
  Harness lab;
  lab.Send(69, "\0\x02up\0OCTET\0"s);
  for (int n = 0; n < 2; ++n) EXPECT_EQ(lab.Send(69, "\0\x03\0\x01hi"s), "\0\x04\0\x01"s);
  EXPECT_THAT(lab.Values(Kind::kTransfer, "content"), ElementsAre("hi"));
}

TEST(World, EveryNameHasAnAddressOfItsOwnUpToTheLimit) {
  Harness lab;
  EXPECT_EQ(lab.world.AddressOf("a.example", false).ToString(), "198.18.38.89");
  for (size_t n = 1; n < kMaxNames; ++n) {
    ASSERT_EQ(lab.world.NameOf(lab.world.AddressOf(Cat(n, ".example"), n % 2 == 0)),
              Cat(n, ".example"));
  }
  EXPECT_TRUE(MadeUpIndex(lab.world.AddressOf("one-more.example", false)));
}

TEST(World, ModeNoneRefusesAllButItsRoutes) {
  Harness lab({}, {.fake = false,
                   .routes = {{Route::Type::kAllowed, "*.cdn.example", 80},
                              {Route::Type::kCallback, "*", 9}}});
  const Address cdn = lab.world.AddressOf("a.cdn.example", false);
  EXPECT_EQ(lab.world.Decide("tcp", {cdn, 80}).action, Plan::Action::kAllowed);
  EXPECT_EQ(lab.world.Decide("udp", {cdn, 80}).action, Plan::Action::kRefuse);
  EXPECT_EQ(lab.world.Decide("tcp", {cdn, 81}).action, Plan::Action::kRefuse);
  EXPECT_EQ(lab.world.Decide("tcp", {lab.target, 80}).action, Plan::Action::kRefuse);
  EXPECT_EQ(lab.world.Decide("tcp", {lab.target, 9}).action, Plan::Action::kFake);
}

}  // namespace
}  // namespace blastcell::network::helper
