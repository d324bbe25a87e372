#include "base/clock.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "base/text_file.h"
#include "base/wire.h"
#include "tests/unit/support.h"

namespace blastcell {
namespace {
using namespace std::string_literals;

TEST(Text, HostileBytesStayText) {
  EXPECT_EQ(Printable("a\x1b[2J\xff\n"), "a\\x1b[2J\\xff\\x0a");
  EXPECT_EQ(Printable("é\n\xc2\x9b", true), "é\n\\xc2\\x9b");
  EXPECT_EQ(ValidUtf8("\xc0\xaf\xed\xa0\x80"), "\\xc0\\xaf\\xed\\xa0\\x80");
  EXPECT_EQ(EscapeHtml("<a b='\"'>&"), "&#60;a b=&#39;&#34;&#39;&#62;&#38;");
  EXPECT_EQ(ShellQuote("it's $x"), "'it'\\''s $x'");
}

TEST(Text, SavedFilesReadLikeCleanOnes) {
  EXPECT_EQ(Must(NormalizeText("\xef\xbb\xbfx\r\ny\rz")), "x\ny\nz");
  EXPECT_EQ(Must(NormalizeText("\xff\xfex\0\r\0\n\0\x3d\xd8\x00\xde"s)), "x\n😀");
  EXPECT_EQ(Must(NormalizeText("\xfe\xff\0x"s)), "x");
  EXPECT_EQ(Must(NormalizeRules("\xef\xbb\xbf# caf\xe9\r\n")), "# caf\\xE9\n");
  EXPECT_EQ(Must(NormalizeRules("café \xe9")), "café \\xE9");
  EXPECT_THAT(ErrorOf(NormalizeText("a\r\nb = 'caf\xe9'")), HasSubstr("line 2 is not valid UTF-8"));
  EXPECT_THAT(ErrorOf(NormalizeText("\xff\xfe\x3d\xd8")), HasSubstr("not valid UTF-16LE"));
  EXPECT_EQ(Must(NormalizeText("\xef\xbb\xbf")), "");
  EXPECT_EQ(Must(NormalizeText({})), "");
}

TEST(Clock, ReadsWhatItWritesAndRefusesImpossibleDates) {
  EXPECT_EQ(FormatTime(86'400'123), "1970-01-02T00:00:00.123Z");
  EXPECT_EQ(ParseTime("1970-01-02T00:00:00.123Z"), 86'400'123);
  EXPECT_EQ(ParseTime("1970-01-02 02:00+02:00"), 86'400'000);
  EXPECT_EQ(ParseTime("1970-01-02"), 86'400'000);
  EXPECT_EQ(ParseTime("2031-02-31"), std::nullopt);
  EXPECT_EQ(ParseTime("tomorrow"), std::nullopt);
}

TEST(Hash, MatchesKnownAnswers) {
  EXPECT_EQ(Sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(Base64("ab"), "YWI=");
  EXPECT_EQ(Must(FromBase64("YW\r\nI=")), "ab");
  EXPECT_FALSE(FromBase64("Y*I="));
}

TEST(Json, RefusesDeepNesting) {
  EXPECT_THAT(ErrorOf(ParseJson(std::string(100000, '['))), HasSubstr("deeper than 64"));
  EXPECT_EQ(Text(Must(ParseJson(R"({"a":"[[\"["})")), "a"), "[[\"[");
}

struct Old {
  int number = 0;
  std::vector<std::string> words;
  void Fields(auto& field) { field(number, words); }
};
struct New : Old {
  int added = 7;
  void Fields(auto& field) { field(number, words, added); }
};

TEST(Wire, MessagesMayGrowButNotBeCut) {
  const std::string bytes = wire::Encode(Old{-5, {"a", "", "bc"}});
  const New grown = Must(wire::Decode<New>(bytes));
  EXPECT_EQ(grown.number, -5);
  EXPECT_THAT(grown.words, testing::ElementsAre("a", "", "bc"));
  EXPECT_EQ(grown.added, 7);
  EXPECT_FALSE(wire::Decode<Old>(bytes.substr(0, bytes.size() - 1)));
  EXPECT_FALSE(wire::Decode<Old>("\x01\xff\xff\xff\xff\xff\xff\x7f"));
}

TEST(Process, ToolsReportOutputStatusAndTimeouts) {
  EXPECT_EQ(Must(RunTool({.argv = {"sh", "-c", "echo $A"}, .env = {"A=b"}}, After(60s))), "b\n");
  EXPECT_THAT(ErrorOf(RunTool({{"sh", "-c", "echo why >&2; exit 3"}}, After(60s))),
              HasSubstr("status 3: why"));
  EXPECT_EQ(RunTool({{"sleep", "600"}}, After(10ms)).error().fault, Fault::kTimeout);
}

}  // namespace
}  // namespace blastcell
