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

std::string TargetOf(const Report& report) {
  if (!report.method.target) return "";
  std::string text = report.purl ? Cat("- Product: ", Span(*report.purl), "\n") : "";
  for (const std::string& key : *report.method.target) {
    text += Cat("- ", Span(key), "\n");
  }
  for (const VersionReport& version : report.versions) {
    if (version.origin)
      text += Cat("- ", Span(version.version), " is ", Span(OriginOf(version)), "\n");
    if (version.reported_version) {
      text += Cat("- ", Span(version.version), " reports ", Span(*version.reported_version), "\n");
    }
  }
  return text;
}

std::string PatchOf(const Report& report) {
  if (!report.patch) return "";
  const PatchReport& patch = *report.patch;
  return Cat("- ", Span(patch.name), ", SHA-256 ", Span(patch.sha256), ": ",
             Span(codec::WordFor(patch.result)), "\n- ", Span(patch.summary), "\n");
}

std::string MethodOf(const Report& report) {
  const Method& method = report.method;
  const model::Environment& environment = report.environment;
  return Cat("- PoC as received: SHA-256 ", Span(report.poc.sha256),
             "\n- Edits: ", Span(EditsOf(report)),
             method.requires_ ? "\n- It requires: " + Span(Join(*method.requires_, ", ")) : "",
             method.build ? "\n- Built with: " + Span(*method.build) : "",
             "\n- Command: ", Span(method.command), ", as ", Span(method.user),
             method.peer ? " in a second VM" : "", ", for at most ", method.timeout_seconds,
             " s\n- A hit is: ", Span(report::Plain(codec::ViewOf(method.oracle))),
             "\n- Isolation: ", Span(environment.isolation.value_or("")),
             "\n- Evidence: `manifest.sha256` lists every file\n- To repeat it",
             method.rerun ? ", in the evidence's folder: " : ": ",
             Span(method.rerun.value_or("blastcell replay report.json")), "\n");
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
    if (version.command) results += Cat("  - command: ", Span(*version.command), "\n");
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
  std::string earlier;
  for (const std::string& line : EarlierOf(report)) earlier += Cat("- ", Span(line), "\n");
  return Cat("## ", TitleOf(report), "\n\n", results, "\n", table,
             "\nA result with no hit only bounds the rate of this PoC: it does not show that the "
             "version is unaffected.\n",
             Part("Ranges", ranges), Part("Patch", PatchOf(report)), Part("Crashes", crashes),
             Part("Earlier reports", earlier), Part("Take care", caveats),
             Part("Target", TargetOf(report)), Part("Method", MethodOf(report)),
             Part("A shell in the first hit's VM", kept));
}

}  // namespace blastcell::triage
