#include "engine/network/profile.h"

#include "base/text.h"
#include "base/wire.h"
#include "engine/network/internet.h"
#include "tests/unit/support.h"

namespace blastcell::network {
namespace {

using namespace std::string_literals;

const std::string kProfile = R"([[dns]]
name = "Dead.Example."
nxdomain = true

[[http]]
url = "HTTPS://Files.example:8443/Stage?id=*"
status = 404
headers = "X-Note: é"
body = """one
two"""

[[port]]
port = 4444
refuse = true
)";

TEST(Profile, ReadsRules) {
  const Script script = Must(ParseProfile(kProfile));
  EXPECT_EQ(script.dns.at(0).name, "dead.example");
  const HttpRule& http = script.http.at(0);
  EXPECT_EQ(Cat(http.scheme, " ", http.host, " ", http.port, " ", http.path, " ", http.status),
            "https files.example 8443 /Stage?id=* 404");
  EXPECT_EQ(http.body, "one\ntwo");
  EXPECT_EQ(script.ports.at(0).host, "*");
}

TEST(Profile, ReadsTheSameHoweverItWasSaved) {
  const TempFolder folder = TestFolder();
  const auto load = [&](const std::string& bytes) {
    Must(WriteFile(folder.path() / "p.toml", bytes));
    return Must(LoadProfile(folder.path() / "p.toml"));
  };
  const std::string clean = load(kProfile);
  EXPECT_EQ(wire::Encode(Must(ParseProfile(clean))), wire::Encode(Must(ParseProfile(kProfile))));
  EXPECT_EQ(load("\xef\xbb\xbf" + Join(Split(kProfile, '\n'), "\r\n")), clean);
  EXPECT_EQ(load(Join(Split(kProfile, '\n'), "\r")), clean);
  EXPECT_EQ(wire::Encode(Must(ParseProfile("[[DNS]]\nName = 'a'\nNXDOMAIN = true"))),
            wire::Encode(Must(ParseProfile("[[dns]]\nname = 'a'\nnxdomain = true"))));
}

TEST(Profile, OnlyTheClientReadsFiles) {
  const TempFolder folder = TestFolder();
  const std::string text = "[[http]]\nurl = '/x'\nfile = 'stage.bin'\n";
  Must(WriteFile(folder.path() / "p.toml", text));
  EXPECT_THAT(ErrorOf(LoadProfile(folder.path() / "p.toml")), HasSubstr("stage.bin: no such file"));
  Must(WriteFile(folder.path() / "stage.bin", "\0\xff\r\n"s));
  EXPECT_EQ(Must(ParseProfile(Must(LoadProfile(folder.path() / "p.toml")))).http.at(0).body,
            "\0\xff\r\n"s);
  EXPECT_THAT(ErrorOf(ParseProfile(text)), HasSubstr("only be read by the command line"));
  Must(WriteFile(folder.path() / "stage.bin", std::string(10 << 20, 'x')));
  EXPECT_THAT(ErrorOf(LoadProfile(folder.path() / "p.toml")), HasSubstr("larger than 9"));
}

TEST(Profile, NamesTheMistake) {
  const std::pair<const char*, const char*> cases[] = {
      {"[[dns]\n", "line 1"},
      {"[dns]\nname = 'a'", "[[dns]]"},
      {"# Nothing.", "no rules"},
      {"[[tcp]]", "unknown key \"tcp\""},
      {"[[dns]]\nname = 'a'\nnxdomian = true", "[[dns]] number 1: unknown key \"nxdomian\""},
      {"[[dns]]\nname = 'a'\nNAME = 'b'", "twice"},
      {"[[dns]]\nname = 'a'", "either nxdomain"},
      {"[[dns]]\nname = 'a'\naddress = '1.2.3'", "not an address"},
      {"[[http]]\nstatus = 404", "url is missing"},
      {"[[http]]\nurl = 'ftp://a/'", "http or https"},
      {"[[http]]\nurl = '/'\nstatus = '404'", "whole number"},
      {"[[http]]\nurl = '/'\nstatus = 99", "from 200 to 599"},
      {"[[http]]\nurl = '/'\nheaders = \"A: b\\nC: d\"", "one line"},
      {"[[port]]\nport = 1\nrefuse = true\nbody = 'x'", "exactly one"},
      {"[[port]]\nport = 1\nservice = 'gopher'", "one of dns"},
      {"[[port]]\nrefuse = true", "a host or a port"}};
  for (const auto& [text, expected] : cases)
    EXPECT_THAT(ErrorOf(ParseProfile(text)), HasSubstr(expected)) << text;
  EXPECT_THAT(ErrorOf(Validate({.mode = "none", .profile = kProfile})),
              HasSubstr("needs the network mode"));
}

TEST(Profile, RefusesDepthBeforeItParses) {
  const std::string key = Join(std::vector<std::string>(200'000, "a"), ".");
  for (const std::string& text :
       {key + " = 1", "[" + key + "]", "x = { s = '''#'''', " + key + " = 1 }",
        "x = \"\\\\\" # \"\n" + key + " = 1"}) {
    EXPECT_THAT(ErrorOf(ParseProfile(text)), HasSubstr("more than 8 parts"));
  }
  EXPECT_FALSE(ParseProfile("x = " + std::string(100'000, '[')));
  EXPECT_TRUE(ParseProfile("# " + key + "\n[[http]]\nurl = '/'\nbody = '" + key + "'"));
}

}  // namespace
}  // namespace blastcell::network
