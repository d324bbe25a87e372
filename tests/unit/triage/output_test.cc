#include "jobs/triage/judge/errors.h"
#include "jobs/triage/judge/output_search.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

std::string Found(std::string_view output, size_t piece = 3) {
  OutputSearch search = OutputSearch::ForText("VULNERABLE");
  for (size_t at = 0; at < output.size(); at += piece) search.Add(output.substr(at, piece));
  search.End();
  return search.line().value_or("");
}

TEST(OutputSearch, GivesTheLineThatMatched) {
  EXPECT_EQ(Found("a\n[+] VULNERABLE!\nb"), "[+] VULNERABLE!");
  EXPECT_EQ(Found("NOT VULNERABLE\nis VULNERABLE"), "is VULNERABLE");
  EXPECT_EQ(Found("Casino VULNERABLE"), "Casino VULNERABLE");
}

TEST(OutputSearch, SkipsDenialsAndQuotes) {
  for (const char* output :
       {"[-] NOT VULNERABLE", "INVULNERABLE", "NOT_VULNERABLE", "isn't VULNERABLE",
        "VULNERABLE: False", "does not appear to be VULNERABLE", "hello x; echo VULNERABLE",
        "+ grep VULNERABLE",
        "  File \"/opt/poc/a.py\", line 2, in <module>\n    say('VULNERABLE' if f() else '')\n",
        "/opt/poc/a.js:3\nsay(a.b ? 'VULNERABLE' : '')\n    ^\n"}) {
    EXPECT_EQ(Found(output), "") << output;
  }
}

TEST(OutputSearch, FindsTheTextAnywhereInALongStream) {
  for (size_t before = 60'000; before < 600'000; before += 65'531) {
    const std::string lines = std::string(before, '\n');
    EXPECT_EQ(Found(lines + "VULNERABLE" + lines, 4096), "VULNERABLE") << before;
    EXPECT_EQ(Found(lines + "NOT VULNERABLE" + lines, 4096), "") << before;
  }
}

TEST(Errors, NameTheInnermostPlace) {
  for (const auto& [errors, place] : std::initializer_list<std::pair<const char*, const char*>>{
           {"Traceback (most recent call last):\n  File \"/p.py\", line 2, in <module>\n    f()\n"
            "  File \"/t.py\", line 3, in f\n    raise E\nValueError: no\n",
            "/t.py"},
           {"/t.js:1\nx\n^\n\nTypeError: no\n    at f (/t.js:1:2)\n    at node:internal/a:1:1\n",
            "/t.js"},
           {"Exception in thread \"main\" a.NoException: no\n\tat java.base/java.X.y(X.java:1)\n"
            "\tat org.t.Parser.read(Parser.java:2)\n\tat Poc.main(Poc.java:3)\n",
            "org.t.Parser"},
           {"/t.rb:3:in `f': no (ArgumentError)\n\tfrom /p.rb:1:in `<main>'\n", "/t.rb"},
           {"PHP Fatal error:  Uncaught Error: no in /t.php:3\nStack trace:\n", "/t.php"},
           {"no at /t.pm line 3.\n", "/t.pm"},
           {"/p.sh: line 2: HOST: unbound variable\n", "/p.sh"}}) {
    const std::optional<FatalError> error = FindFatalError(errors);
    ASSERT_TRUE(error && !error->frames.empty()) << errors;
    EXPECT_EQ(error->frames[0].place, place);
  }
  EXPECT_FALSE(FindFatalError("Error: the name is refused\n"));
}

TEST(Errors, ATargetsOwnMessageIsNoFailureToStart) {
  EXPECT_EQ(FindStartFailure("greet: user x: not found\n"), "");
  EXPECT_EQ(FindStartFailure("a\npoc.sh: 3: nmap: not found\n"), "poc.sh: 3: nmap: not found");
  EXPECT_EQ(FindFaultyCommand("grep: /tmp/d/*: No such file or directory"), "");
  EXPECT_NE(FindFaultyCommand("bash: line 1: test: argument expected"), "");
}

}  // namespace
}  // namespace blastcell::triage
