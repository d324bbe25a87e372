#include "base/json.h"
#include "server/api/commands.h"
#include "server/api/gate.h"
#include "server/api/schema.h"
#include "tests/unit/support.h"

namespace blastcell::api {
namespace {

TEST(Schema, NamesThePlaceAndTheRule) {
  const Json named{{"Short", ParseSchema(R"({"type": "string", "maxLength": 2})")}};
  const Json schema = ParseSchema(R"({"additionalProperties": false, "required": ["n"],
    "properties": {"n": {"type": "integer", "minimum": 1}, "tags": "[Short]",
                   "mode": {"enum": ["a"]}}})");
  const std::pair<const char*, const char*> cases[] = {
      {R"({"n": 1, "tags": ["éé"], "mode": null})", "(no error)"},
      {"[]", "body must be of type \"object\""},
      {R"({"n": null})", "body needs 'n'"},
      {R"({"n": 1.5})", "body.n must be of type \"integer\""},
      {R"({"n": 0})", "body.n must be at least 1"},
      {R"({"n": 1, "tags": ["a", "abc"]})", "body.tags[1] must have at most 2 character(s)"},
      {R"({"n": 1, "mode": "b"})", "body.mode must be one of [\"a\"]"},
      {R"({"n": 1, "tag": []})", "body.tag is unknown; the members are n, tags, mode"}};
  for (const auto& [body, expected] : cases) {
    EXPECT_EQ(ErrorOf(Validate(Must(ParseJson(body)), schema, named, "body")), expected);
  }
}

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
