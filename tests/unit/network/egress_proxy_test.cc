#include "engine/network/egress_proxy.h"

#include <future>

#include "tests/unit/support.h"

namespace blastcell::network {
namespace {

// What a helper that has been taken over gets when it asks for more than it should. No host here
// reaches the resolver.
TEST(EgressProxy, TheServerChecksTheAllowlistItself) {
  EgressProxy proxy(std::make_shared<EgressPolicy>(),
                    Must(ParseAllowlist({"files.example:443", "*.cdn.example:80"})));
  const std::pair<std::string, uint16_t> requests[] = {
      {"other.example", 443},
      {"files.example", 80},
      {"", 0},
      {"a b.cdn.example", 80},
      {std::string("other.example\0.cdn.example", 26), 80}};
  for (const auto& [host, port] : requests) {
    std::string reason;
    proxy.Open(host, port, [&](const EgressProxy::Decision& decision) {
      EXPECT_FALSE(decision.allowed || decision.socket);
      reason = decision.reason;
    });
    EXPECT_EQ(reason, "it is not on the allowlist") << host;
  }
}

TEST(EgressProxy, APeerThatIsGoneGivesNoSocket) {
  std::promise<std::string> reason;
  EgressProxy proxy(std::make_shared<EgressPolicy>(), {});
  Must(proxy.AddPeer("target", [] { return nullptr; }));
  EXPECT_THAT(ErrorOf(proxy.AddPeer("target", [] { return nullptr; })), HasSubstr("already"));
  proxy.Open("target", 80, [&](const EgressProxy::Decision& decision) {
    reason.set_value(decision.socket ? "" : decision.reason);
  });
  EXPECT_THAT(reason.get_future().get(), HasSubstr("not running"));
}

}  // namespace
}  // namespace blastcell::network
