#include "jobs/triage/source.h"

#include "jobs/triage/judge/version_range.h"
#include "jobs/triage/spec.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

Expected<Source> SourceOf(const std::string& keys) {
  const auto document = templates::ParseDocument("id = 'a'\npoc = 'a.py'\n" + keys, "t.toml");
  return FindSource(Must(document), "/nonexistent");
}

TEST(VersionRange, FollowsTheEcosystem) {
  const std::tuple<const char*, const char*, const char*, bool> cases[] = {
      {">=2.1,<3.1", "2.10", "pkg:pypi/a", true},
      {">= 2.1 < 3.1", "3.1.0", "pkg:pypi/a", false},
      {">=2.1,<3.1", "3.1rc1", "pkg:pypi/a", false},
      {">=3.1rc1", "3.1rc2", "pkg:pypi/a", true},
      {"<=3.1,!=3", "3.0.0", "pkg:pypi/a", false},
      {"<0.2 || 1.x", "1.12.0", "pkg:npm/a", true},
      {"==1.2.*", "1.20.0", "pkg:npm/a", false},
      {"*", "v0.0.0-20170915032832-14c0d48ead0c", "pkg:golang/a", false},
      {">0.3.6", "v0.3.7", "pkg:golang/a", true},
      {"[1.0,2.0)", "2.0", "pkg:maven/a/b", false},
      {"(,2.0]", "2.0.Final", "pkg:maven/a/b", true},
      {">=1.0-1", "1.0-1~bpo1", "pkg:deb/debian/a", false},
      {"<1:0", "9.0~rc1-1", "pkg:deb/debian/a", true},
  };
  for (const auto& [range, version, purl, has] : cases) {
    EXPECT_EQ(VersionRange::Parse(range).value_or(VersionRange()).Has(version, purl), has)
        << range << ' ' << version;
  }
  for (const char* one : {"1.0", "main", "1.x", "", ">=", "1.0 ||", "^1"})
    EXPECT_FALSE(VersionRange::Parse(one)) << one;
}

TEST(Source, APurlIsOnlyANameIfTheFileInstallsItsOwnVersions) {
  using enum SourceKind;
  const std::pair<const char*, SourceKind> cases[] = {
      {"versions = ['1']", kPackage},
      {"versions = '>=1'\n[target]\ncopy = {app = '/a'}\nstart = 'a'", kPackage},
      {"versions = ['1', '2']\n[target]\nstart = 'a'", kPackage},
      {"versions = ['1', '2']\n[target]\ncopy = {'versions/1' = '/a'}", kFile},
      {"versions = ['1']\n[target]\ninstall = true\nstart = 'a'", kPackage},
      {"versions = ['1']\n[target]\ncopy = {app = '/a'}", kFile},
      {"versions = '>=1'\n[target]\nsetup = 'get {version}'", kFile},
      {"versions = ['1', '2']\ncommand = '/{version}/a'\n[target]\ncopy = {all = '/'}", kFile},
      {"versions = ['1']\n[target]\nimage = 'alpine:{version}'", kImage},
      {"versions = ['1']\n[target]\nimage = 'images/app-{version}'", kFile},
      {"versions = ['1']\n[target]\nimage = 'app:{version}.tar'", kFile},
      {"versions = 'v1..main'\n[target]\ngit = '.'", kGit},
  };
  for (const auto& [keys, kind] : cases) {
    EXPECT_EQ(Must(SourceOf(Cat("purl = 'pkg:pypi/a'\n", keys))).request.kind, kind) << keys;
  }
}

TEST(Source, ABareRequirementIsOfThePocsLanguage) {
  const Source source = Must(SourceOf(
      "versions = ['1']\nrequires = ['a>=2', 'pkg:deb/debian/gcc', 'pkg:npm/b']\n[target]"));
  EXPECT_THAT(source.request.requirements, testing::ElementsAre("pkg:pypi/a>=2", "pkg:npm/b"));
  EXPECT_THAT(source.required_packages, testing::ElementsAre("gcc"));
}

TEST(Source, DownloadsNameNoOtherFileOfTheServer) {
  const TempFolder folder = TestFolder();
  const DownloadRequest request;
  Must(MakeFolders(folder.path() / ".downloads"));
  Must(WriteFile(folder.path() / "other", ""));
  Must(WriteFile(
      folder.path() / kDownloadsIndex,
      Cat(R"({"common": [{"name": "a", "sha256": "../other"}], "key": ")", request.Key(), "\"}")));
  EXPECT_FALSE(ReadDownloads(folder.path(), request));
}

}  // namespace
}  // namespace blastcell::triage
