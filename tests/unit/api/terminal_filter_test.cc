#include "server/api/terminal_filter.h"

#include <random>
#include <regex>

#include "base/text.h"
#include "tests/unit/support.h"

namespace blastcell::api {
namespace {

// ^ stands for ESC. However the stream is split, the result must be the same.
std::string Filtered(std::string_view spelled) {
  const std::string bytes = ReplaceAll(spelled, "^", "\x1b");
  const std::string whole = TerminalFilter().Feed(bytes);
  TerminalFilter filter;
  std::string pieces;
  for (const char byte : bytes) pieces += filter.Feed({&byte, 1});
  EXPECT_EQ(pieces, whole);
  return ReplaceAll(whole, "\x1b", "^");
}

TEST(TerminalFilter, PassesWhatAFullScreenProgramNeeds) {
  for (const char* text :
       {"plain é 💥\r\n\t\b\a", "^[?1049h^[?1h^=^[H^[2J^[?25l", "^[1;38;5;208m^[38:2::1:2:3m^[m",
        "^[2;23r^[10;80H^[3L^[2P^[K^M^7^8", "^(0lqk^(B", "^[?1006h^[?2004h", "^[5 q", "-^[79b"}) {
    EXPECT_EQ(Filtered(text), text);
  }
}

TEST(TerminalFilter, DropsAllElse) {
  for (const char* text : {"^]52;c;aGk=\a",
                           "^]52;c;?^\\",
                           "^]0;title\a",
                           "^]8;;http://a.example^\\",
                           "^]1337;File=\a",
                           "^P$qm^\\",
                           "^P+q544e^\\",
                           "^_Ga=T^\\",
                           "^ktitle^\\",
                           "^[21t",
                           "^[8;1;1t",
                           "^[6n",
                           "^[c",
                           "^[>q",
                           "^[?6n",
                           "^[?25$p",
                           "^[1;1;1;1;1;1*y",
                           "^Z",
                           "\x05",
                           "^[5i",
                           "^[3J",
                           "^[03J",
                           "^[>4;2m",
                           "^[>1u",
                           "^[?2l",
                           "^[?3h",
                           "^[12l",
                           "^%@",
                           "^ G",
                           "^[1;2;3;4;5T",
                           "^[99999999b"}) {
    EXPECT_EQ(Filtered(Cat("a", text, "z")), "az") << text;
  }
  EXPECT_EQ(Filtered("^[?3;25;1001h"), "^[?25h");
  EXPECT_EQ(Filtered(Cat("^[", std::string(100'000, ';'), "mz")), "z");
  EXPECT_EQ(Filtered("^]never ended\nz"), "\r\nz");
}

TEST(TerminalFilter, KnowsNoControlInDisguise) {
  EXPECT_EQ(Filtered("\x9d"
                     "52;c;x"),
            "�52;c;x");
  EXPECT_EQ(Filtered("\xc2\x9b"
                     "6n"),
            "�6n");
  EXPECT_EQ(Filtered("\xe0\x80\x9b[6n"), "�[6n");
  EXPECT_EQ(Filtered("^^[6n]52;c;x"), "]52;c;x");
  EXPECT_EQ(Filtered("^\r]52;c;x\a"), "\r");
  EXPECT_EQ(Filtered("\xc3^]0;x\a"), "�");
}

TEST(TerminalFilter, LeavesOnlyKnownSequencesOfRandomBytes) {
  constexpr std::string_view kAlphabet = "\x1b\x1b\x1b[[]P\\?;0126 $nmchHt\a\n\x18\x9b\xc2";
  const std::regex known("\x1b(\\[[0-9;]*[mHP]|\\[\\?[0-9]+[hl]|\\[4l|\\[r|\\[2J|[()]B|[>78])");
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes;
    while (bytes.size() < 40) bytes += kAlphabet[random() % kAlphabet.size()];
    const std::string rest = std::regex_replace(TerminalFilter().Feed(bytes), known, "");
    ASSERT_EQ(rest.find_first_of("\x1b\x9b"), std::string::npos) << Printable(bytes);
  }
}

TEST(TerminalFilter, UndoesTheModesThatWereLeftOn) {
  TerminalFilter filter;
  filter.Feed("only text");
  EXPECT_EQ(filter.Restore(), "");
  filter.Feed("\x1b[?1049;1000h\x1b[?25l\x1b[?2004h\x1b[?2004l\x1b[8m\x1b]0;unfinished");
  EXPECT_THAT(filter.Restore(), testing::StartsWith("\x1b[?25h\x1b[?1000l\x1b[?1049l\x1b[0m"));
}

}  // namespace
}  // namespace blastcell::api
