#include "base/text.h"
#include "jobs/firmware/shims.h"
#include "jobs/firmware/step.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace {

// ASCII text as editors and shells save it.
std::vector<std::string> WaysToSave(const std::string& text) {
  const std::string windows = ReplaceAll(text, "\n", "\r\n");
  std::string wide = "\xff\xfe";
  for (const char c : windows) wide += {c, '\0'};
  return {text,
          "\xef\xbb\xbf" + windows,
          wide,
          ReplaceAll(text, "\n", "\r"),
          "\n" + text + " \n\n",
          std::string(Trim(text))};
}

TEST(Cases, ReadAlikeHoweverTheyAreSaved) {
  const std::string lines = R"({"setup": true, "http": "/login"}
{"tcp": 23, "send": "a\n{word}", "values": {"word": ["b", "c"]}}
)";
  const std::string toml = R"([[setup]]
http = "/login"
[[case]]
tcp = 23
send = """a
{word}"""
values = { word = ["b", "c"] }
)";
  for (const std::string& text : {lines, toml}) {
    for (const std::string& saved : WaysToSave(text)) {
      const CaseFile file = Must(ParseCases(saved, "cases"));
      ASSERT_EQ(file.setup.size(), 1);
      ASSERT_EQ(file.cases.size(), 2);
      EXPECT_EQ(Must(StepFor(file.cases[1], {}, "192.0.2.1")).payload, "a\nc");
    }
  }
}

TEST(Cases, WhatADeviceHadKeptCannotGrowWithoutEnd) {
  const CaseFile file = Must(ParseCases(R"({"http": "GET /{a}"})", "cases"));
  const auto naming = [](const char* name) {
    return ReplaceAll(std::string(1000, '.'), ".", name);
  };
  const auto step =
      StepFor(file.cases[0], {{"a", naming("{b}")}, {"b", naming("{c}")}, {"c", naming("x")}}, "");
  ASSERT_FALSE(step);
  EXPECT_EQ(step.error().message, "its values add more than the limit of 8.0 MiB");
}

TEST(Cases, AMistakeIsToldByItsLineAndKey) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"htp = '/'", "c.toml:2: case.htp: unknown key"},
      {"name = 'a'", "needs exactly one of"},
      {"http = '/'\ntcp = 1", "needs exactly one of"},
      {"http = 'index'", "c.toml:2: case.http: must read like"},
      {"tcp = 70000", "c.toml:2: case.tcp: must be a whole number from 1 to 65535"},
      {"tcp = 23\nPort = 23", "c.toml:3: case.Port: goes only with http"},
      {"http = '/'\nsend = 'x'", "c.toml:3: case.send: goes only with tcp and udp"},
      {"http = '/'\nkeep = { a = 'b' }", "c.toml:3: case.keep: goes only with a set-up step"},
      {"command = 'id'\nmutate = 2", "c.toml:3: case.mutate: goes only with"},
      {"udp = 53\nsend_hex = 'abc'", "c.toml:3: case.send_hex: must be pairs of hex digits"},
      {"http = '/'\nside = 'dmz'", "c.toml:3: case.side: is lan or wan"},
      {"http = '/'\nexpect = 200", "c.toml:3: case.expect: must be a table"},
      {"http = '/'\nexpect = { body = '(' }", "c.toml:3: case.expect.body: "}};
  for (const auto& [keys, message] : mistakes) {
    EXPECT_THAT(ErrorOf(ParseCases(Cat("[[case]]\n", keys), "c.toml")), HasSubstr(message));
  }
}

TEST(Cases, KeepTheOrderOfTheFile) {
  const CaseFile file = Must(ParseCases(
      R"({"http": "/", "headers": {"Z": "1", "A": "2"}, "values": {"z": [1, 2], "a": [3, 4]}})",
      "cases"));
  EXPECT_EQ(file.cases.at(1).name, "case 1 z=1 a=4");
  EXPECT_EQ(Must(StepFor(file.cases[0], {}, "h")).payload,
            "GET / HTTP/1.0\r\nZ: 1\r\nA: 2\r\nHost: h\r\n\r\n");
}

TEST(Shims, ReadAlikeHoweverTheyAreSaved) {
  for (const std::string& saved : WaysToSave("[files]\n\"/x\" = '''#!/bin/sh\nexit\n'''\n")) {
    EXPECT_EQ(Must(ParseShims(saved, "shims")).files.at(0).value, "#!/bin/sh\nexit\n");
  }
}

}  // namespace
}  // namespace blastcell::firmware
