#include "base/text.h"
#include "jobs/firmware/fuzz/corpus_file.h"
#include "jobs/firmware/fuzz/features.h"
#include "jobs/firmware/fuzz/input.h"
#include "jobs/firmware/fuzz/sweep.h"
#include "jobs/firmware/output/case_lines.h"
#include "jobs/firmware/step.h"
#include "tests/unit/support.h"

namespace blastcell::firmware {
namespace {

using testing::ElementsAre;

Case OnlyCase(const std::string& line) { return Must(ParseCases(line, "cases")).cases.at(0); }

std::string PayloadOf(const Case& one) { return Must(StepFor(one, {}, "192.0.2.1")).payload; }

constexpr char kPost[] = R"({"http": "POST /a?b=1", "headers": {"Cookie": "c"}, "body": "d\ne"})";
constexpr char kRaw[] = R"({"udp": 53, "send_hex": "00ff0a"})";

TEST(Fuzz, AnUnchangedInputIsTheCasesOwnRequest) {
  EXPECT_EQ(InputOf(OnlyCase(kPost)), "/a?b=1\nc\nd\ne");
  for (const char* line : {kPost, kRaw}) {
    const Case one = OnlyCase(line);
    EXPECT_EQ(PayloadOf(WithInput(one, InputOf(one))), PayloadOf(one));
  }
}

TEST(Fuzz, WhatWasExecutedIsWhatItsSavedCaseSends) {
  std::vector<std::string> inputs = {"", "\n\n", "/{a} {{b}\n{}\n{c", " /a \n b \n c "};
  for (int byte = 0; byte < 256; ++byte) {
    inputs.push_back(ReplaceAll("/.\n.\n.", ".", std::string(1, static_cast<char>(byte))));
  }
  for (const char* line : {kPost, kRaw}) {
    for (const std::string& input : inputs) {
      const Case changed = WithInput(OnlyCase(line), input);
      EXPECT_EQ(PayloadOf(OnlyCase(CaseLine(changed, false))), PayloadOf(changed)) << Hex(input);
    }
  }
}

TEST(Fuzz, CountsFallIntoFourClasses) {
  std::string counters(coverage::kCounters, '\0');
  counters[0] = 3;
  counters[1] = 4;
  counters[100] = '\xff';
  EXPECT_THAT(FeaturesOf(counters), ElementsAre(0, 4, 5, 400, 401, 402, 403));
}

TEST(Fuzz, OnlyWhatComesTwiceCounts) {
  FeatureSet reached;
  EXPECT_TRUE(reached.Add({0, 1, 8}, {0, 1}));
  EXPECT_FALSE(reached.HasAll({0, 8}));
  EXPECT_FALSE(reached.Add({0, 8}, {0}));
  EXPECT_TRUE(reached.HasAll({0, 8}));
  EXPECT_THAT(reached.StablePartOf({0, 1, 8}), ElementsAre(0, 1));
  EXPECT_EQ(reached.blocks(), 1);
}

TEST(Fuzz, ASweepTriesTheWordsNearEachFieldOfTheNewestInputFirst) {
  const std::vector<std::string> words = {"mode", "on", "off", "auto", "far"};
  const std::string long_text(2048, 'A');
  Sweep sweep;
  sweep.Add("/a?other=");
  sweep.Add(R"({"mode": "x"})");
  std::vector<std::string> made;
  while (const auto next = sweep.Next(words)) made.push_back(*next);
  EXPECT_THAT(made, ElementsAre(R"({"mode": "on"})", R"({"mode": "off"})", R"({"mode": "auto"})",
                                R"({"mode": ")" + long_text + R"("})", "/a?other=" + long_text));
}

TEST(Fuzz, ACorpusIsReadBackWhole) {
  const std::string text = FormatCorpus({{"a", {"\0\xff\n", 3}}, {"b", ""}});
  const auto inputs = Must(ParseCorpus("\xef\xbb\xbf" + ReplaceAll(text, "\n", "\r\n\r\n"), "c"));
  EXPECT_EQ(FormatCorpus(inputs), text);
  EXPECT_THAT(ErrorOf(ParseCorpus(text + "{", "c")), HasSubstr("c:3: "));
  const std::string large = FormatCorpus({{"a", std::string(kMaxInputBytes + 1, 'a')}});
  EXPECT_THAT(ErrorOf(ParseCorpus(large, "c")), HasSubstr("16.0 KiB"));
}

}  // namespace
}  // namespace blastcell::firmware
