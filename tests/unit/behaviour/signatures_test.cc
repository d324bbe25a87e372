#include "behaviour/rules/signatures.h"

#include <set>

#include "codec/codec.h"
#include "tests/unit/support.h"

namespace blastcell::behaviour {

struct ChangeOnDisk {
  std::string path;
  model::ChangeKind change = model::ChangeKind::kCreated;
  std::vector<model::ChangeAspect> aspects;
  bool random = false;
  uint32_t mode = 0;
  std::optional<int64_t> mtime;

  static void Annotate(codec::Notes<ChangeOnDisk>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(ChangeOnDisk, (), (path, change, aspects, random, mode, mtime))

struct Conversation {
  std::string service;
  std::string data;

  static void Annotate(codec::Notes<Conversation>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Conversation, (), (service, data))

// What was recorded of a run, and the ids of all signatures that match it.
struct SignatureFixture {
  std::string about;
  Activity activity;
  std::vector<ChangeOnDisk> disk;
  std::vector<Conversation> conversations;
  std::vector<std::string> expected;

  static void Annotate(codec::Notes<SignatureFixture>& notes) {
    notes.HasDefaults();
    notes(&SignatureFixture::expected).Required();
  }
};
BOOST_DESCRIBE_STRUCT(SignatureFixture, (), (about, activity, disk, conversations, expected))

namespace {

std::vector<SignatureFixture> SignatureFixtures() {
  const std::string text = Must(ReadFile(Fixtures() / "judge/detonation/signatures.json"));
  return Must(codec::Decode<std::vector<SignatureFixture>>(text, "signatures"));
}

std::vector<std::string> MatchingIds(const SignatureFixture& fixture) {
  constexpr int64_t kStartedAt = 1'900'000'000'000;
  Changes changes;
  for (const ChangeOnDisk& file : fixture.disk) {
    changes.files[file.path] = {.path = file.path,
                                .change = file.change,
                                .aspects = file.aspects,
                                .on_disk = true,
                                .random = file.random,
                                .mode = file.mode,
                                .mtime = file.mtime};
  }
  model::Traffic traffic;
  for (const Conversation& said : fixture.conversations) {
    traffic.connections.push_back({.service = said.service, .data_preview = said.data});
  }
  const Observations seen{fixture.activity, changes, traffic, "/home/user/Downloads/sample",
                          kStartedAt};
  std::vector<std::string> ids;
  for (const model::Signature& signature : MatchRules({Must(BuiltInRules())}, seen)) {
    ids.push_back(signature.id);
  }
  return ids;
}

TEST(Signatures, MatchWhatTheirFixturesSay) {
  for (const SignatureFixture& fixture : SignatureFixtures()) {
    EXPECT_THAT(MatchingIds(fixture), testing::UnorderedElementsAreArray(fixture.expected))
        << fixture.about;
  }
}

TEST(Signatures, EachHasAFixture) {
  std::set<std::string> expected;
  for (const SignatureFixture& fixture : SignatureFixtures()) {
    expected.insert(fixture.expected.begin(), fixture.expected.end());
  }
  for (const Rule& rule : Must(BuiltInRules())->rules) {
    EXPECT_TRUE(rule.hidden || expected.contains(rule.id)) << rule.id;
  }
}

}  // namespace
}  // namespace blastcell::behaviour
