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

TEST(Shims, ReadAlikeHoweverTheyAreSaved) {
  for (const std::string& saved : WaysToSave("[files]\n\"/x\" = '''#!/bin/sh\nexit\n'''\n")) {
    EXPECT_EQ(Must(ParseShims(saved, "shims")).files.at(0).value, "#!/bin/sh\nexit\n");
  }
}

}  // namespace
}  // namespace blastcell::firmware
