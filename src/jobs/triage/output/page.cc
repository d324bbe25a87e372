#include <algorithm>

#include "base/text.h"
#include "behaviour/page.h"
#include "jobs/triage/output/present.h"
#include "report/terminal.h"

namespace blastcell::triage {
namespace {

using report::Badge;
using report::Code;
using report::Html;
using report::Row;
using report::Section;
using report::Tag;

Html List(const std::vector<std::string>& items) {
  Html list;
  for (const std::string& item : items) list += Tag("li", item);
  return list.empty() ? list : Tag("ul", list);
}

// Each version's rate as a dot, with its interval as a bar.
Html Curve(const std::vector<VersionReport>& versions) {
  constexpr int kLeft = 50, kStep = 80, kTop = 12, kHeight = 150;
  const int width = kLeft + kStep * static_cast<int>(versions.size());
  const auto y_of = [](double rate) { return kTop + static_cast<int>((1 - rate) * kHeight); };
  const auto label = [](int x, int y, const char* anchor, const std::string& text) {
    return Tag("text", {{"x", Cat(x)}, {"y", Cat(y)}, {"text-anchor", anchor}}, text);
  };
  Html drawing, marks;
  for (const int percent : {0, 50, 100}) {
    const int y = y_of(percent / 100.0);
    drawing += Tag("path", {{"class", "axis"}, {"d", Cat("M", kLeft, " ", y, "H", width)}}, {});
    drawing += label(kLeft - 6, y + 4, "end", Cat(percent, "%"));
  }
  std::string line;
  int x = kLeft - kStep / 2;
  for (const VersionReport& version : versions) {
    x += kStep;
    drawing += label(x, kTop + kHeight + 22, "middle", report::Shorten(version.version, 12));
    if (version.attempts == 0) continue;
    const report::Tone tone = ToneOf(version.result);
    const std::string mark = tone == report::Tone::kBad    ? "mark bad"
                             : tone == report::Tone::kGood ? "mark good"
                                                           : "mark warn";
    const int y = y_of(HitRate(version));
    const int top = y_of(version.interval95.at(1)), bottom = y_of(version.interval95.at(0));
    line += Cat(line.empty() ? "M" : "L", x, " ", y);
    marks += Tag("rect",
                 {{"class", mark},
                  {"opacity", "0.3"},
                  {"x", Cat(x - 4)},
                  {"y", Cat(top)},
                  {"width", "8"},
                  {"height", Cat(bottom - top)}},
                 {});
    marks += Tag("circle", {{"class", mark}, {"cx", Cat(x)}, {"cy", Cat(y)}, {"r", "5"}},
                 Tag("title", version.summary));
  }
  drawing += Html{Tag("path", {{"class", "axis"}, {"d", line}}, {}), marks};
  return Tag("div", {{"class", "scroll"}},
             Tag("svg",
                 {{"width", Cat(width)},
                  {"height", Cat(kTop + kHeight + 32)},
                  {"role", "img"},
                  {"aria-label", "The hit rate of each version, with its 95% interval"}},
                 drawing));
}

Html EvidenceTable(const VersionReport& version) {
  std::vector<Row> rows;
  for (const KeptAttempt& kept : version.evidence) {
    Html files;
    for (const EvidenceFile& file : kept.files) {
      files += Html{report::Link(file.path, file.name), " "};
    }
    rows.push_back({Cat(codec::WordFor(kept.series), " ", kept.attempt),
                    codec::WordFor(kept.outcome), report::FormatDuration(kept.duration_ms),
                    kept.detail, Html{files, List(kept.missing)}});
  }
  return report::Table({"Attempt", "Outcome", "Took", "Detail", "Files"}, rows);
}

Html VersionDetails(const VersionReport& version) {
  const std::string shell = version.open_shell.value_or("");
  const Html facts = report::Facts(
      {{"Version in the guest", version.reported_version.value_or("")},
       {"Installed from", OriginOf(version)},
       {"How the PoC reached it", version.reached_by.value_or("")},
       {"What matched", version.matched.value_or("")},
       {"The rate holds under", Join(version.conditions, "; ")},
       {"With the target absent", codec::WordFor(version.target_absent)},
       {"Generation", version.environment.generation.value_or("")},
       {"First hit's VM",
        shell.empty() ? Html() : Html{Code(shell), " until ", version.kept_until.value_or("")}}});
  const auto* traffic = std::get_if<model::Traffic>(&version.network);
  return report::Details(
      Html{Code(version.version), " ", version.summary},
      Html{facts,
           report::TableOf(version.crashes, &CrashGroup::signature, &CrashGroup::count,
                           &CrashGroup::hits),
           EvidenceTable(version),
           report::NetworkSection(traffic != nullptr ? *traffic : model::Traffic())});
}

}  // namespace

std::string HtmlPage(const Report& report) {
  const std::vector<VersionReport>& versions = report.versions;
  std::vector<Row> rows;
  Html details;
  for (const VersionReport& version : versions) {
    rows.push_back({Code(version.version),
                    Badge(codec::WordFor(version.result), ToneOf(version.result)),
                    Cat(version.hits, " of ", version.attempts), IntervalOf(version),
                    version.crashes_without_control, version.timeouts, version.lab_errors,
                    version.cause.value_or("")});
    details += VersionDetails(version);
  }
  Html patch;
  if (report.patch) {
    patch = report::Facts({{"File", report.patch->name},
                           {"Result", codec::WordFor(report.patch->result)},
                           {"Summary", report.patch->summary}});
    if (report.patch->patched) details += VersionDetails(*report.patch->patched);
  }
  std::vector<std::string> ranges;
  ranges.reserve(report.ranges.size());
  for (const Range& range : report.ranges) ranges.push_back(range.summary);
  const Method& method = report.method;
  const Html table = report::Table({"Version", "Result", "Hits", "95% interval",
                                    "Crashes without control", "Timeouts", "Lab errors", "Cause"},
                                   rows);
  const Html how =
      report::Facts({{"PoC as received", Code(report.poc.sha256)},
                     {"Edits", EditsOf(report)},
                     {"Target", List(method.target.value_or(std::vector<std::string>()))},
                     {"Command", Code(method.command)},
                     {"User", method.user},
                     {"Second VM", method.peer.value_or("")},
                     {"A hit is", report::Plain(codec::ViewOf(method.oracle))}});
  const Trace* trace = report.trace();
  const Html traced = trace != nullptr ? behaviour::BehaviourSections(*trace) : Html();
  return report::Page(
      report, codec::ViewOf(report.environment), TitleOf(report),
      {Section("Hit rate by version", Html{Curve(versions), table}),
       Section("Ranges", List(ranges)), Section("Patch", patch),
       Section("Earlier reports", List(EarlierOf(report))),
       Section("Take care", List(CaveatsOf(report))), Section("Method", how),
       Section("Evidence", details), Section("What the PoC did in one traced attempt", traced)});
}

}  // namespace blastcell::triage
