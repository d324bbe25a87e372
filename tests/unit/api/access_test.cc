#include <sys/socket.h>

#include "base/json.h"
#include "base/text.h"
#include "codec/codec.h"
#include "server/api/audit.h"
#include "server/api/browser_check.h"
#include "server/api/connections.h"
#include "server/api/origin.h"
#include "server/api/tickets.h"
#include "server/http/peer_account.h"
#include "server/http/sockets.h"
#include "tests/unit/support.h"

namespace blastcell::api {
namespace {

class FillableStore : public store::Store {
 public:
  Status Commit(const std::vector<store::Change>& changes) override {
    if (full) return Fail(Fault::kNoSpace, "the disk is full");
    for (const store::Change& change : changes) {
      records_.erase(change.id);
      if (!change.body.empty()) records_[change.id] = TRY(ParseJson(change.body));
    }
    return {};
  }
  Expected<Json> Get(std::string_view, std::string_view id) override {
    if (!records_.contains(std::string(id))) return Fail(Fault::kNotFound, "none");
    return records_[std::string(id)];
  }
  Expected<std::vector<Json>> List(std::string_view, const store::Query&) override {
    std::vector<Json> all;
    all.reserve(records_.size());
    for (const auto& [id, body] : records_) all.push_back(body);
    return all;
  }

  bool full = false;

 private:
  std::map<std::string, Json> records_;
};

TEST(Keys, ARevocationHoldsWhileTheStoreFailsAndIsStoredLater) {
  FillableStore store;
  Keys keys(store);
  const std::string secret = Must(keys.Create("bob", Role::kSubmit));
  store.full = true;
  EXPECT_THAT(ErrorOf(keys.Revoke("bob")), HasSubstr("now refuses"));
  ASSERT_TRUE(keys.Load());
  EXPECT_FALSE(keys.Find(secret));

  store.full = false;
  keys.RetryRevocations();
  Keys restarted(store);
  ASSERT_TRUE(restarted.Load());
  EXPECT_FALSE(restarted.Find(secret));
}

TEST(Keys, ANewKeyOfTheSameNameIsAnotherKey) {
  FillableStore store;
  Keys keys(store);
  const std::string id = keys.Find(Must(keys.Create("bob", Role::kRead)))->id;
  EXPECT_TRUE(keys.FindById(id));
  EXPECT_FALSE(keys.FindById(id.substr(0, 4)));
  ASSERT_TRUE(keys.Revoke("bob"));
  Must(keys.Create("bob", Role::kRead));
  EXPECT_FALSE(keys.FindById(id));
}

TEST(Tickets, OpenOnePageForAWhileOnAnyServer) {
  FillableStore store;
  Keys keys(store);
  const std::string id = keys.Find(Must(keys.Create("bob", Role::kRead)))->id;
  const std::string ticket = IssueTicket(keys, id, "/a", "x", 1000);
  Keys other(store);
  ASSERT_TRUE(other.Load());
  EXPECT_TRUE(RedeemTicket(other, ticket, "/a", "x", 60'999));
  EXPECT_FALSE(RedeemTicket(keys, ticket, "/a", "x", 61'000));
  EXPECT_FALSE(RedeemTicket(keys, ReplaceAll(ticket, ".61000.", ".99000."), "/a", "x", 1000));
  EXPECT_FALSE(RedeemTicket(keys, ticket, "/b", "x", 1000));
  EXPECT_FALSE(RedeemTicket(keys, ticket, "/a", "y", 1000));
  EXPECT_FALSE(RedeemTicket(keys, id + ".61000.", "/a", "x", 1000));
  ASSERT_TRUE(keys.Revoke("bob"));
  EXPECT_FALSE(RedeemTicket(keys, ticket, "/a", "x", 1000));
}

TEST(AuditLog, AFloodGoesToTheCallersOwnFile) {
  const TempFolder folder = TestFolder();
  AuditLog log(folder.path());
  const Deadline now = Now();
  const AuditEntry filler{.key = "bob", .path = std::string(20'000, 'x')};
  log.Append(AuditLog::Kind::kChanges, {.key = "alice", .path = "first"}, now);
  for (int count = 0; count < 4000; ++count) log.Append(AuditLog::Kind::kReads, filler, now);
  log.Append(AuditLog::Kind::kChanges, {.key = "bob", .path = "his change"}, now);
  log.Append(AuditLog::Kind::kReads, {.key = "bob", .path = "next day"}, now + 24h);

  const std::string text = Must(ReadFile(folder.path() / "audit.log"));
  EXPECT_LT(text.size(), 3U << 20);
  for (const char* kept : {"first", "his change", "next day", "audit.reads.bob.log"}) {
    EXPECT_EQ(Occurrences(text, kept), 1U) << kept;
  }
  EXPECT_LT(file_size(folder.path() / "audit.reads.bob.log.1"), 17U << 20);
}

TEST(AuditLog, LinesOfTheFirstReleaseAreShownAsTheyAre) {
  const TempFolder folder = TestFolder();
  const std::string line =
      R"({"time":"2031-04-05T06:07:08.009Z","key":"bob","peer":"unix","method":"POST",)"
      R"("path":"/v1/sandboxes","status":201,"duration_ms":7,"detail":"sb-1"})";
  ASSERT_TRUE(WriteFile(folder.path() / "audit.log", line + "\n{\"cut sho\n"));
  EXPECT_EQ(codec::Encode(Must(AuditLog(folder.path()).Tail(10))), "[" + line + "]");
}

TEST(Connections, TheOldestOfTheGreediestAddressGivesWay) {
  Connections table(4);
  std::vector<Connections::Pointer> all;
  std::vector<Fd> far_ends;
  const auto add = [&](const char* address) {
    auto [near, far] = Must(SocketPair(SOCK_STREAM));
    far_ends.push_back(std::move(far));
    return table.Add(all.emplace_back(std::make_shared<http::Connection>(std::move(near))),
                     address);
  };
  for (const char* address : {"modest", "greedy", "greedy", "greedy"}) ASSERT_TRUE(add(address));
  table.Protect(all[1], true);
  ASSERT_TRUE(add("new"));
  for (size_t at = 0; at < all.size(); ++at) EXPECT_EQ(all[at]->PeerGone(), at == 2) << at;
  for (const auto& connection : all) table.Protect(connection, true);
  EXPECT_FALSE(add("one more"));
}

TEST(PeerAccount, IsKnownOnlyWhileTheOtherEndIsOpen) {
  const Fd listener = Must(http::ListenTcp({"127.0.0.1", 0}));
  Fd client = Must(http::DialTcp(http::LocalAddress(listener.get()), kNever));
  const Fd served = Must(http::Accept(listener.get()));
  EXPECT_EQ(http::PeerAccount(served.get()), geteuid());
  client.Reset();  // The kernel now calls it root's.
  EXPECT_EQ(http::PeerAccount(served.get()), std::nullopt);
}

TEST(BrowserCheck, PassesOtherProtocolsAtOnce) {
  for (const char* bytes :
       {"SSH-2.0-x\r\n", "hello", "GET key\r\n", "\x16\3\1", "GET / HTTP/1.0\r\n",
        "GET / HTTP/1.1\r\nHost: localhost:1\r\nnot a header\r\n\r\nbody"}) {
    EXPECT_EQ(Must(BrowserCheck({}).Feed(bytes)), bytes);
  }
}

TEST(BrowserCheck, NeverCompletesAnotherSitesRequest) {
  for (const char* headers :
       {"Host: rebound.example:1", "Host: 127.0.0.1:1\r\nOrigin: http://a.example",
        "Host: 127.0.0.1:1\r\nSec-Fetch-Site: cross-site"}) {
    const std::string request = Cat("POST /x HTTP/1.1\r\n", headers, "\r\n\r\n");
    EXPECT_FALSE(BrowserCheck({}).Feed(request));
    EXPECT_TRUE(BrowserCheck({"*"}).Feed(request));
    BrowserCheck check({});
    std::string passed;
    for (const char byte : request) passed += check.Feed({&byte, 1}).value_or("!");
    EXPECT_EQ(passed, "POST /x HTTP/1.1\r!");
  }
  EXPECT_TRUE(BrowserCheck({"Router.lan"}).Feed("GET / HTTP/1.1\r\nHost: router.lan\r\n\r\n"));
}

TEST(CrossOriginApiCall, SeesThroughAProxy) {
  const auto refused = [](bool proxied, http::Fields headers,
                          const std::vector<std::string>& names) {
    headers.insert({{"host", "127.0.0.1:8470"}, {"origin", "https://lab.example"}});
    return CrossOriginApiCall({.headers = headers, .http_1_0 = proxied}, names);
  };
  const http::Fields keyed{{"authorization", "Bearer x"}};
  EXPECT_TRUE(refused(false, keyed, {}));
  EXPECT_FALSE(refused(true, keyed, {}));
  EXPECT_TRUE(refused(true, {}, {}));  // As a form of any site could send it.
  EXPECT_FALSE(refused(true, {}, {"lab.example"}));
  EXPECT_TRUE(refused(true, keyed, {"other.example"}));
  EXPECT_FALSE(refused(true, {{"x-forwarded-host", "lab.example"}}, {}));
  EXPECT_FALSE(refused(false, {{"sec-fetch-site", "same-origin"}}, {}));
  EXPECT_TRUE(refused(true, {{"sec-fetch-site", "same-site"}}, {"lab.example"}));
}

}  // namespace
}  // namespace blastcell::api
