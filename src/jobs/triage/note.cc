// The Markdown note. All that a guest or a PoC had a hand in is inside a code span.
#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "jobs/triage/present.h"
#include "report/terminal.h"

namespace blastcell::triage {
namespace {

std::string Span(std::string_view text) {
  std::string plain = Printable(text);
  std::ranges::replace(plain, '`', '\'');
  return Cat("`", plain.empty() ? " " : plain, "`");
}

std::string Part(std::string_view title, const std::string& body) {
  return body.empty() ? "" : Cat("\n### ", title, "\n\n", body);
}

std::string MethodOf(const Json& report) {
  const Json& method = Member(report, "method");
  const Json& environment = Member(report, "environment");
  return Cat("- PoC as received: SHA-256 ", Span(Text(Member(report, "poc"), "sha256")),
             "\n- Edits: ", Span(EditsOf(report)), "\n- Command: ", Span(Text(method, "command")),
             ", as ", Span(Text(method, "user")),
             Text(method, "peer").empty() ? "" : " in a second VM", ", for at most ",
             Integer(method, "timeout_seconds"),
             " s\n- A hit is: ", Span(report::Plain(Member(method, "oracle"))),
             "\n- Isolation: ", Span(Text(environment, "isolation")),
             "\n- Evidence: `manifest.sha256` lists every file\n- To repeat it: `blastcell replay "
             "report.json`\n");
}

}  // namespace

std::string MarkdownNote(const Json& report) {
  std::string results, ranges, crashes, caveats, kept;
  std::string table =
      "| Version | Result | Hits | 95% interval | Crashes without control | Timeouts | Lab errors "
      "| Conditions |\n|---|---|---|---|---|---|---|---|\n";
  for (const Json& version : Member(report, "versions")) {
    const std::string name = Span(Text(version, "version"));
    const std::string cause = Text(version, "cause");
    results += Cat("- ", name, ": ",
                   cause.empty() ? Text(version, "summary") : "inconclusive: " + Span(cause), "\n");
    table += Cat("| ", name, " | ", Span(Text(version, "result")), " | ", Integer(version, "hits"),
                 " of ", Integer(version, "attempts"), " | ", IntervalOf(version), " | ",
                 Integer(version, "crashes_without_control"), " | ", Integer(version, "timeouts"),
                 " | ", Integer(version, "lab_errors"), " | ",
                 Join(Texts(version, "conditions"), "; "), " |\n");
    for (const Json& crash : Member(version, "crashes")) {
      crashes += Cat("- ", name, ": ", Integer(crash, "count"), " x ",
                     Span(Text(crash, "signature")), "\n");
    }
    if (!Text(version, "open_shell").empty()) {
      kept += Cat("- ", name, ", until ", Text(version, "kept_until"), ": ",
                  Span(Text(version, "open_shell")), "\n");
    }
  }
  for (const Json& range : Member(report, "ranges"))
    ranges += Cat("- ", Text(range, "summary"), "\n");
  for (const std::string& problem : Texts(report, "problems"))
    caveats += Cat("- incomplete: ", Span(problem), "\n");
  for (const std::string& caveat : CaveatsOf(report)) caveats += Cat("- ", Span(caveat), "\n");
  return Cat("## ", TitleOf(report), "\n\n", results, "\n", table,
             "\nA result with no hit only bounds the rate of this PoC: it does not show that the "
             "version is unaffected.\n",
             Part("Ranges", ranges), Part("Crashes", crashes), Part("Take care", caveats),
             Part("Method", MethodOf(report)), Part("A shell in the first hit's VM", kept));
}

}  // namespace blastcell::triage
