// The Markdown note. All that a guest or a PoC had a hand in is inside a code span.
#include <algorithm>

#include "base/text.h"
#include "jobs/triage/output/present.h"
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

std::string MethodOf(const Report& report) {
  const Method& method = report.method;
  const model::Environment& environment = report.environment;
  return Cat("- PoC as received: SHA-256 ", Span(report.poc.sha256),
             "\n- Edits: ", Span(EditsOf(report)), "\n- Command: ", Span(method.command), ", as ",
             Span(method.user), method.peer ? " in a second VM" : "", ", for at most ",
             method.timeout_seconds,
             " s\n- A hit is: ", Span(report::Plain(codec::ViewOf(method.oracle))),
             "\n- Isolation: ", Span(environment.isolation.value_or("")),
             "\n- Evidence: `manifest.sha256` lists every file\n- To repeat it: `blastcell replay "
             "report.json`\n");
}

}  // namespace

std::string MarkdownNote(const Report& report) {
  std::string results, ranges, crashes, caveats, kept;
  std::string table =
      "| Version | Result | Hits | 95% interval | Crashes without control | Timeouts | Lab errors "
      "| Conditions |\n|---|---|---|---|---|---|---|---|\n";
  for (const VersionReport& version : report.versions) {
    const std::string name = Span(version.version);
    results += Cat("- ", name, ": ",
                   version.cause ? "inconclusive: " + Span(*version.cause) : version.summary, "\n");
    if (version.matched) results += Cat("  - matched: ", Span(*version.matched), "\n");
    table += Cat("| ", name, " | ", Span(codec::WordFor(version.result)), " | ", version.hits,
                 " of ", version.attempts, " | ", IntervalOf(version), " | ",
                 version.crashes_without_control, " | ", version.timeouts, " | ",
                 version.lab_errors, " | ", Join(version.conditions, "; "), " |\n");
    for (const CrashGroup& crash : version.crashes) {
      crashes += Cat("- ", name, ": ", crash.count, " x ", Span(crash.signature), "\n");
    }
    if (version.open_shell) {
      kept += Cat("- ", name, ", until ", version.kept_until.value_or(""), ": ",
                  Span(*version.open_shell), "\n");
    }
  }
  for (const Range& range : report.ranges) ranges += Cat("- ", range.summary, "\n");
  for (const std::string& problem : report.problems)
    caveats += Cat("- incomplete: ", Span(problem), "\n");
  for (const std::string& caveat : CaveatsOf(report)) caveats += Cat("- ", Span(caveat), "\n");
  return Cat("## ", TitleOf(report), "\n\n", results, "\n", table,
             "\nA result with no hit only bounds the rate of this PoC: it does not show that the "
             "version is unaffected.\n",
             Part("Ranges", ranges), Part("Crashes", crashes), Part("Take care", caveats),
             Part("Method", MethodOf(report)), Part("A shell in the first hit's VM", kept));
}

}  // namespace blastcell::triage
