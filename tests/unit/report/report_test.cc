#include <sys/stat.h>

#include "base/hash.h"
#include "base/json.h"
#include "jobs/clock.h"
#include "report/envelope.h"
#include "report/evidence.h"
#include "report/html.h"
#include "report/terminal.h"
#include "tests/unit/support.h"

namespace blastcell::report {
namespace {

using testing::Not;

TEST(Envelope, StatusNeverGetsBetter) {
  Json report = NewReport("triage");
  EXPECT_TRUE(IsComplete(report));
  MarkFailed(report, "no guest");
  MarkIncomplete(report, "no guest");
  MarkIncomplete(report, "bad \xff byte");
  EXPECT_EQ(report["status"], "failed");
  EXPECT_EQ(report["problems"], Json({"no guest", "bad \\xff byte"}));
}

TEST(Clock, GuestAndInternetAgree) {
  sandbox::SnapshotInfo snapshot;
  snapshot.guest_time = 1'700'000'000'000;
  sandbox::Options options;
  Must(Clock::FromOptions(Json::object())).Apply(snapshot, options);
  EXPECT_FALSE(options.clock);
  Must(Clock::FromOptions({{"clock", "Baked"}})).Apply(snapshot, options);
  EXPECT_EQ(options.clock, snapshot.guest_time);
  const Json noted = Must(Clock::FromOptions({{"clock", "2031-04-05"}})).Apply(snapshot, options);
  EXPECT_EQ(noted["clock_start"], "2031-04-05T00:00:00.000Z");
  EXPECT_NEAR(WallMillis() + options.network.clock_offset_ms, *options.clock, 60'000);
  for (const Json& bad : Json({"04/05/2031", "1969-01-01", "", 5})) {
    EXPECT_THAT(ErrorOf(Clock::FromOptions({{"clock", bad}})), HasSubstr("must be now, baked"));
  }
}

TEST(Evidence, FilesAreNamedByHashAndBounded) {
  const TempFolder folder = TestFolder();
  EvidenceWriter writer(folder.path(), {.file_bytes = 4, .total_bytes = 6, .files = 9});
  const StoredFile first = Must(writer.AddBytes("abc"));
  EXPECT_EQ(first.name, "files/" + Sha256("abc"));
  EXPECT_EQ(Must(ReadFile(writer.PathOf(first))), "abc");
  EXPECT_NE(access(writer.PathOf(first).c_str(), X_OK), 0);
  Must(writer.AddBytes("abc"));
  EXPECT_THAT(ErrorOf(writer.AddBytes("abcde")), HasSubstr("larger than"));
  EXPECT_THAT(ErrorOf(writer.AddBytes("abcd")), HasSubstr("no more bytes"));
  Must(writer.AddBytes("def"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path() / "files"), {}), 2);
}

TEST(Html, TextNeverBecomesMarkup) {
  const std::string hostile = "\"'><script>alert(1)</script>";
  Json report = NewReport("detonation");
  MarkIncomplete(report, hostile);
  AddEnvironment(report, {{hostile, hostile}});
  Json network;
  network["dns"].push_back({{"name", hostile}});
  const std::string page =
      Page(report, hostile,
           {Tag("a", {{"href", "javascript:x"}, {"title", hostile}}, hostile), Pre(hostile),
            Table({hostile}, {{hostile}}), NetworkSection(network)});
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  EXPECT_THAT(page, Not(HasSubstr("javascript:")));
  EXPECT_THAT(page, HasSubstr("<td>&#34;"));
  EXPECT_THAT(page, HasSubstr("default-src 'none'"));
}

TEST(Html, LinksFollowThePageToWhereItIsShown) {
  const Html links = {Link("#p1", "a"), Link("1%3a2+b/x", "b"), Link("y", "<a href=\"z\">")};
  const auto place = [](std::string_view file) { return file == "y" ? "" : Cat("?", file, "&"); };
  EXPECT_EQ(Relink(links.markup(), place), R"(<a href="#p1">a</a><a href="?1%253a2+b/x&#38;">b</a>)"
                                           "<a>&#60;a href=&#34;z&#34;&#62;</a>");
}

TEST(Terminal, TextIsInertAndAligned) {
  EXPECT_EQ(Columns({{"é", "x"}, {"abc", "y"}, {"cut"}}, 2), "  é    x\n  abc  y\n  and 1 more\n");
  EXPECT_THAT(Columns({{"\x1b[2J"}}), Not(HasSubstr("\x1b")));
  EXPECT_EQ(Defang("https://a.example/b.sh"), "hxxps://a[.]example/b.sh");
  EXPECT_EQ(Refang("hxxps://me[@]a[.]example/b.sh"), "https://me@a.example/b.sh");
  EXPECT_EQ(Shorten("aéééé", 7), "aé...");
}

}  // namespace
}  // namespace blastcell::report
