#include "jobs/triage/spec.h"

#include "base/hash.h"
#include "base/text.h"
#include "jobs/triage/poc.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

Expected<Spec> Parse(std::string_view text, const Path& folder = "/nonexistent") {
  return templates::ParseDocument(text, "t.toml").and_then([&](const templates::Node& node) {
    return ParseSpec(node, folder);
  });
}

std::string Starter(std::string_view from, std::string_view to) {
  return ReplaceAll(StarterFile(), from, to);
}

TEST(Spec, AGitAddressMayHaveNoLogin) {
  const auto find = [](const char* address) {
    const std::string text = Starter("\ncopy = {", Cat("\ngit = '", address, "'\ncopy = {"));
    return FindSource(Must(templates::ParseDocument(text, "t.toml")), "/nonexistent");
  };
  for (const char* address : {"https://me:s3cret@git.example/a", "HTTP://s3cret@git.example/a",
                              "ssh://me:s3cret@git.example/a"}) {
    const std::string error = ErrorOf(find(address));
    EXPECT_THAT(error, HasSubstr("credential helper"));
    EXPECT_THAT(error, testing::Not(HasSubstr("s3cret")));
  }
  for (const char* address :
       {"ssh://git@git.example:22/a", "git@git.example:a", "https://git.example/@me/a"}) {
    EXPECT_EQ(Must(find(address)).request.name, address);
  }
}

TEST(Spec, TheStarterFileIsValidWithAndWithoutItsComments) {
  const Spec spec = Must(Parse(StarterFile()));
  EXPECT_EQ(spec.versions[1].command.text, "python3 /opt/poc/poc.py");
  EXPECT_EQ(spec.versions[1].target.copies[0].source.text, "versions/1.0.1");
  const std::string_view text = StarterFile();
  const std::string all = ReplaceAll(text.substr(text.find("id =")), "\n# ", "\n");
  EXPECT_THAT(ErrorOf(Parse(all)), HasSubstr("its downloads are missing"));
  const Spec full = Must(Parse(ReplaceAll(all, "\nrequires", "\n#")));
  EXPECT_EQ(full.peer, "base");
  EXPECT_EQ(full.versions[0].callback->port, 4444);
  EXPECT_EQ(full.versions[0].oracle.callback, "callback.example:4444");
}

TEST(Spec, KeysAndNumbersMayBeTypedLoosely) {
  const Spec spec = Must(Parse(Starter("attempts = 20", "ATTEMPTS = ' 7'\ncollect = '/srv'")));
  EXPECT_EQ(spec.attempts, 7);
  EXPECT_THAT(spec.versions[0].collect, testing::ElementsAre("/srv"));
  EXPECT_EQ(spec.keep, std::chrono::days(7));
  EXPECT_FALSE(spec.settle);
  EXPECT_TRUE(spec.versions[0].try_absent);
}

TEST(Spec, CommonPackagesAreAStepOfTheirOwn) {
  const Spec spec = Must(Parse(Starter(R"(# packages = [)", R"(packages = ["toy={version}", )")));
  const templates::Recipe& target = spec.versions[0].target;
  ASSERT_EQ(target.packages.size(), 2U);
  EXPECT_EQ(target.packages[0][0].text, "python3-markupsafe");
  EXPECT_EQ(target.packages[1][0].text, "toy=1.0.0");
  EXPECT_THAT(target.version.text, HasSubstr("dpkg-query"));
}

TEST(Spec, MistakesNameFileLineAndKey) {
  const std::array<const char*, 3> mistakes[] = {
      {R"("1.0.1")", "1.10", "t.toml:8: versions: a version is in quotes"},
      {R"("1.0.1")", R"("1; reboot")", "t.toml:8: versions: a version is in quotes"},
      {R"("1.0.1")", R"("1.0.0")", "1.0.0 is listed twice"},
      {"versions =", "version =", "t.toml:8: version: unknown key"},
      {"attempts = 20", "attempts = 0", "t.toml:9: attempts: must be"},
      {"command = \"python3 {poc}\"", "", "`command` is missing"},
      {"file = \"/tmp/hit\"", "", "oracle: needs one of"},
      {"file = \"/tmp/hit\"", "callback = \"a.example:http\"", "oracle.callback: must be HOST"},
      {"file = \"/tmp/hit\"", "file = \"hit\"", "oracle.file: must be an absolute path"},
      {"file = \"/tmp/hit\"", "hang = \"yes\"", "oracle.hang: must be true or false"},
      {"# peer = true", "peer = [1]", "peer: must be a text in quotes"},
      {"timeout = 60", "timeout = 60\nTimeout = 1", "Timeout: is given twice"},
      {"[oracle]", "[oracles]", "oracles: unknown key; the keys here are absent, answers"},
      {"template =", "templat =", "target.templat: unknown key"},
  };
  for (const auto& [from, to, message] : mistakes)
    EXPECT_THAT(ErrorOf(Parse(Starter(from, to))), HasSubstr(message));
}

TEST(Poc, EditsAreRecordedAndTheHashIsOfWhatWasReceived) {
  const TempFolder folder = TestFolder();
  const std::string received = "#!/bin/sh\r\nnc reporter.example 1\r\n";
  Must(WriteFile(folder.path() / "poc.py", received));
  const Spec spec = Must(Parse(Starter("# replace", "replace")));
  const Poc poc = Must(PreparePoc(spec, folder.path(), folder.path() / "out"));
  EXPECT_EQ(poc.sha256, Sha256(received));
  EXPECT_EQ(Must(ReadFile(poc.folder / "poc.py")), "#!/bin/sh\nnc callback.example 1\n");
  ASSERT_EQ(poc.edits.size(), 2U);
  EXPECT_EQ(poc.edits[1].kind, EditKind::kLineEnds);

  Must(WriteFile(folder.path() / "poc.py", "nothing of the kind"));
  EXPECT_THAT(ErrorOf(PreparePoc(spec, folder.path(), folder.path() / "b")),
              HasSubstr("does not hold this text"));
  Must(WriteFile(folder.path() / "poc.py", ""));
  EXPECT_THAT(ErrorOf(PreparePoc(spec, folder.path(), folder.path() / "c")),
              HasSubstr("poc: is empty"));
}

TEST(Poc, DiffsAreUnified) {
  EXPECT_EQ(UnifiedDiff("p", "a\nb\n", "a\nc\n"), "--- a/p\n+++ b/p\n@@ -2,1 +2,1 @@\n-b\n+c\n");
  EXPECT_EQ(UnifiedDiff("p", "a\nz", "a\nb\nz"), "--- a/p\n+++ b/p\n@@ -1,0 +2,1 @@\n+b\n");
}

}  // namespace
}  // namespace blastcell::triage
