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
  std::optional<uint64_t> size;
  std::string added;
  bool lost = false;
  int process = 0;

  static void Annotate(codec::Notes<ChangeOnDisk>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(ChangeOnDisk, (),
                      (path, change, aspects, random, mode, mtime, size, added, lost, process))

struct Conversation {
  std::string service;
  std::string data;
  std::string address;
  uint64_t datagram_bytes = 0;

  static void Annotate(codec::Notes<Conversation>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Conversation, (), (service, data, address, datagram_bytes))

// What was recorded of a run, and the ids of all signatures that match it.
struct SignatureFixture {
  std::string about;
  Activity activity;
  std::vector<ChangeOnDisk> disk;
  std::vector<Conversation> conversations;
  std::vector<std::string> lookups;
  std::vector<std::string> passwords;
  std::vector<std::string> recipients;
  std::vector<model::Flow> flows;
  bool silent = false;
  std::vector<std::string> expected;

  static void Annotate(codec::Notes<SignatureFixture>& notes) {
    notes.HasDefaults();
    notes(&SignatureFixture::expected).Required();
  }
};
BOOST_DESCRIBE_STRUCT(SignatureFixture, (),
                      (about, activity, disk, conversations, lookups, passwords, recipients, flows,
                       silent, expected))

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
                                .lost = file.lost,
                                .process = file.process,
                                .mode = file.mode,
                                .size = file.size,
                                .mtime = file.mtime,
                                .added = file.added};
  }
  model::Traffic traffic;
  for (const Conversation& said : fixture.conversations) {
    traffic.connections.push_back(
        {.protocol = said.datagram_bytes > 0 ? model::Transport::kUdp : model::Transport::kTcp,
         .address = said.address,
         .service = said.service,
         .data_size = said.datagram_bytes,
         .data_preview = said.data});
  }
  for (const std::string& name : fixture.lookups) traffic.dns.push_back({.name = name});
  for (const std::string& word : fixture.passwords)
    traffic.credentials.push_back({.password = word});
  traffic.smtp.push_back({.to = fixture.recipients});
  const Observations seen{
      fixture.activity, changes,       traffic,       "/home/user/Downloads/sample",
      kStartedAt,       fixture.flows, fixture.silent};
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
