#include "base/json.h"
#include "server/api/router.h"
#include "server/client/messages/files.h"
#include "server/client/messages/network.h"
#include "tests/unit/support.h"

namespace blastcell::api {
namespace {

TEST(OpenApi, FollowsFromAHandlersSignature) {
  Router router;
  router.Add({.method = "POST", .path = "/things/{id}", .status = 201},
             [](Query<WriteQuery>, Body<Link> body) -> Expected<Link> { return *body; });
  const Json document = Must(ParseJson(router.OpenApi()));
  const auto at = [&](const std::string& pointer) {
    return document.at(Json::json_pointer(pointer));
  };

  const std::string operation = "/paths/~1things~1{id}/post";
  std::vector<std::string> parameters;
  for (const Json& one : at(operation + "/parameters")) {
    parameters.push_back(
        Cat(Text(one, "in"), " ", Text(one, "name"), Flag(one, "required") ? "" : "?"));
  }
  EXPECT_THAT(parameters,
              testing::ElementsAre("path id", "query path", "query mode?", "query owner?"));

  const std::string schema = "/content/application~1json/schema/$ref";
  EXPECT_EQ(at(operation + "/requestBody" + schema), "#/components/schemas/LinkInput");
  EXPECT_EQ(at(operation + "/responses/201" + schema), "#/components/schemas/Link");
  EXPECT_EQ(at("/components/schemas/LinkInput/additionalProperties"), false);
  EXPECT_FALSE(at("/components/schemas/Link").contains("additionalProperties"));
}

}  // namespace
}  // namespace blastcell::api
