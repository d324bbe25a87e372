#include "server/api/request_reader.h"
#include "server/api/sandboxes.h"
#include "server/client/client.h"
#include "server/client/messages/exec.h"
#include "server/client/messages/files.h"
#include "server/client/messages/jobs.h"
#include "server/client/messages/network.h"
#include "tests/unit/support.h"

namespace blastcell::api {
namespace {

template <typename T>
Expected<T> BodyFrom(std::string_view text) {
  T body;
  TRY(ReadBody(text, codec::TypeOf<T>(), &body, codec::Unknown::kRefuse));
  return body;
}

template <typename T>
Expected<T> QueryFrom(std::string_view text) {
  T query;
  TRY(ReadQuery(http::ParseQuery(text), codec::TypeOf<T>(), &query));
  return query;
}

TEST(RequestBody, AMistakeIsNamedByItsPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"[]", "body must be an object"},
      {"", "body needs 'port'"},
      {R"({"port": null})", "body needs 'port'"},
      {R"({"port": 1.5})", "body.port must be a whole number"},
      {R"({"port": 65536})", "body.port must be from 1 to 65535"},
      {R"({"port": 1, "accounts": ["a", 5]})", "body.accounts[1] must be a text"},
      {R"({"port": 1, "lable": ""})", "body.lable is unknown"}};
  for (const auto& [body, expected] : cases) {
    EXPECT_THAT(ErrorOf(BodyFrom<ForwardRequest>(body)), HasSubstr(expected));
  }
}

TEST(RequestBody, NullStandsForAnAbsentMember) {
  const auto request = Must(BodyFrom<SandboxRequest>(
      R"({"template": null, "use_slot": null, "metadata": null, "volumes": []})"));
  EXPECT_FALSE(request.template_);
  EXPECT_TRUE(request.use_slot);
}

TEST(RequestBody, NoKeyCanHaveTheRoleOfACallerWithoutOne) {
  EXPECT_EQ(Must(BodyFrom<KeyRequest>(R"({"name": "a"})")).role, Role::kAdmin);
  EXPECT_THAT(ErrorOf(BodyFrom<KeyRequest>(R"({"name": "a", "role": "anyone"})")),
              HasSubstr("read, submit, admin"));
}

// A client writes every member that is not optional.
TEST(RequestBody, TheDefaultsAreAccepted) {
  EXPECT_TRUE(BodyFrom<SandboxRequest>(codec::Encode(SandboxRequest())));
  EXPECT_TRUE(BodyFrom<ForkRequest>(codec::Encode(ForkRequest())));
  EXPECT_TRUE(BodyFrom<ExecRequest>(codec::Encode(ExecRequest())));
  EXPECT_TRUE(BodyFrom<CallbackRequest>(codec::Encode(CallbackRequest())));
  EXPECT_TRUE(BodyFrom<DatabaseRequest>(codec::Encode(DatabaseRequest())));
}

TEST(RequestQuery, OnlyAListMayBeRepeatedAndStrangersAreIgnored) {
  const auto query = Must(QueryFrom<SnapshotQuery>("meta=a&access_token=x&meta=b%3Dc&all=True"));
  EXPECT_EQ(query.meta, (std::vector<std::string>{"a", "b=c"}));
  EXPECT_TRUE(query.all);
  EXPECT_EQ(ErrorOf(QueryFrom<SnapshotQuery>("all=1&all=1")), "query.all must be given only once");
  EXPECT_EQ(ErrorOf(QueryFrom<SnapshotQuery>("all=yes")), "query.all must be true or false");
  EXPECT_EQ(ErrorOf(QueryFrom<WriteQuery>("mode=600")), "query needs 'path'");
}

TEST(RequestQuery, TheClientWritesWhatTheServerReads) {
  EXPECT_EQ(client::WithQuery("/a", JobQuery()), "/a");
  EXPECT_EQ(client::WithQuery("/a", JobQuery{.meta = {"x", "y"}, .limit = 5}),
            "/a?meta=x&meta=y&limit=5");
  const UploadQuery sent{"not utf-8: \xff & more", true};
  const auto read = Must(QueryFrom<UploadQuery>(client::WithQuery("", sent).substr(1)));
  EXPECT_EQ(read.name, sent.name);
  EXPECT_TRUE(read.executable);
}

TEST(Reply, ARefusedKeyIsTheCallersMistake) {
  const std::pair<const char*, Fault> cases[] = {{"forbidden", Fault::kBadInput},
                                                 {"unauthorized", Fault::kBadInput},
                                                 {"rate_limited", Fault::kBusy},
                                                 {"cancelled", Fault::kCancelled},
                                                 {"of_a_later_release", Fault::kLab}};
  for (const auto& [code, fault] : cases)
    EXPECT_EQ(client::ErrorOf({"why", code}).fault, fault) << code;
}

TEST(Tree, EachNodeFollowsItsOriginAlsoAfterAWorkerHasSentIt) {
  const std::vector<TreeNode> sent = {
      SandboxNode{{.id = "restored"}, {"snapshot"}}, SandboxNode{{.id = "first"}, {"a template"}},
      SandboxNode{{.id = "second"}, {}}, SnapshotNode{{.id = "snapshot"}, {"first"}}};
  std::vector<std::string> lines;
  for (const TreeNode& node :
       ArrangeAsTree(Must(client::ReadReply<std::vector<TreeNode>>(codec::Encode(sent))))) {
    lines.push_back(std::visit(
        [](const auto& one) { return Cat(one.depth, " ", one.kind, " ", one.id, "<", one.origin); },
        node));
  }
  EXPECT_THAT(lines, testing::ElementsAre("0 sandbox first<", "1 snapshot snapshot<first",
                                          "2 sandbox restored<snapshot", "0 sandbox second<"));
}

TEST(MetadataQuery, WantsEveryPairOrKey) {
  const Metadata metadata = {{"a", "1=2"}, {"b", ""}};
  EXPECT_TRUE(HasAll(metadata, {"a=1=2", "b", "b="}));
  EXPECT_FALSE(HasAll(metadata, {"a", "c"}));
  EXPECT_FALSE(HasAll(metadata, {"a="}));
}

}  // namespace
}  // namespace blastcell::api
