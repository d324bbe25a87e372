#include <sys/stat.h>

#include "base/hash.h"
#include "report/comparable.h"
#include "report/evidence.h"
#include "report/html.h"
#include "report/search_terms.h"
#include "report/terminal.h"
#include "tests/unit/support.h"

namespace blastcell::report {
namespace {

using testing::Not;

struct Visit {
  std::string host;
  std::optional<int> port;
  bool tls = false;
  std::vector<std::string> paths;
  std::map<std::string, std::string> headers;
  std::variant<std::string, double> time;
};
BOOST_DESCRIBE_STRUCT(Visit, (), (host, port, tls, paths, headers, time))

Visit OneVisit() { return {"A.example", {}, true, {"/a", "/b"}, {{"via", "Proxy"}}, 1.5}; }

TEST(Plain, ShowsAnyValueWithoutPunctuation) {
  EXPECT_EQ(Plain(codec::ViewOf(OneVisit())),
            "host: A.example, tls: yes, paths: /a, /b, headers: via: Proxy, time: 1.5");
}

TEST(SearchTerms, AreEveryTextAtAnyDepthInLowerCase) {
  SearchTerms terms;
  terms.Add(std::vector{OneVisit()});
  EXPECT_THAT(terms.all(), testing::ElementsAre("/a", "/b", "a.example", "proxy"));
}

TEST(Comparable, LeavesOutWhatIsAbsentAndHashesWhatIsLong) {
  Comparable comparable;
  comparable.Add("visits", OneVisit(), &Visit::host, &Visit::port, &Visit::tls);
  comparable.Add("ports", OneVisit(), &Visit::port);
  comparable.Within("within: ");
  const std::string host(301, 'x');
  comparable.Add("", Visit{host}, &Visit::host);
  EXPECT_THAT(comparable.Sorted(), testing::ElementsAre("visits: host=A.example tls=yes",
                                                        Cat("within: host=", host.substr(0, 200),
                                                            "... (sha256 ", Sha256(host), ")")));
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
  model::Envelope report;
  report.MarkIncomplete(hostile);
  const std::map<std::string, std::string> environment = {{hostile, hostile}};
  model::Traffic network;
  network.dns.emplace_back().name = hostile;
  const std::string page =
      Page(report, codec::ViewOf(environment), hostile,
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
