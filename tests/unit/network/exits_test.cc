#include "engine/network/exits.h"

#include <future>

#include "tests/unit/support.h"

namespace blastcell::network {
namespace {

// What a helper that has been taken over gets when it asks for more than it should. No host here
// reaches the resolver.
TEST(Exits, TheServerChecksTheAllowlistItself) {
  Exits exits(std::make_shared<EgressPolicy>(),
              Must(ParseAllowlist({"files.example:443", "*.cdn.example:80"})));
  const std::pair<std::string, uint16_t> requests[] = {
      {"other.example", 443},
      {"files.example", 80},
      {"", 0},
      {"a b.cdn.example", 80},
      {std::string("other.example\0.cdn.example", 26), 80}};
  for (const auto& [host, port] : requests) {
    std::string reason;
    exits.Open(host, port, [&](const Exits::Decision& decision) {
      EXPECT_FALSE(decision.allowed || decision.socket);
      reason = decision.reason;
    });
    EXPECT_EQ(reason, "it is not on the allowlist") << host;
  }
}

TEST(Exits, APeerThatIsGoneGivesNoSocket) {
  std::promise<std::string> reason;
  Exits exits(std::make_shared<EgressPolicy>(), {});
  Must(exits.AddPeer("target", [] { return nullptr; }));
  EXPECT_THAT(ErrorOf(exits.AddPeer("target", [] { return nullptr; })), HasSubstr("already"));
  exits.Open("target", 80, [&](const Exits::Decision& decision) {
    reason.set_value(decision.socket ? "" : decision.reason);
  });
  EXPECT_THAT(reason.get_future().get(), HasSubstr("not running"));
}

}  // namespace
}  // namespace blastcell::network
