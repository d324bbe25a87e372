#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/output/page.h"
#include "jobs/triage/present.h"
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
Html Curve(const Json& versions) {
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
  for (const Json& version : versions) {
    x += kStep;
    drawing +=
        label(x, kTop + kHeight + 22, "middle", report::Shorten(Text(version, "version"), 12));
    if (Integer(version, "attempts") == 0) continue;
    const report::Tone tone = ToneOf(version);
    const std::string mark = tone == report::Tone::kBad    ? "mark bad"
                             : tone == report::Tone::kGood ? "mark good"
                                                           : "mark warn";
    const int y = y_of(Real(version, "hits") / Real(version, "attempts"));
    const int top = y_of(version.at("interval95").at(1)),
              bottom = y_of(version.at("interval95").at(0));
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
                 Tag("title", Text(version, "summary")));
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

Html EvidenceTable(const Json& version) {
  std::vector<Row> rows;
  for (const Json& exhibit : Member(version, "evidence")) {
    Html files;
    for (const Json& file : Member(exhibit, "files")) {
      files += Html{report::Link(Text(file, "path"), Text(file, "name")), " "};
    }
    rows.push_back({Cat(Text(exhibit, "series"), " ", Integer(exhibit, "attempt")),
                    Text(exhibit, "outcome"),
                    report::FormatDuration(Integer(exhibit, "duration_ms")),
                    Text(exhibit, "detail"), Html{files, List(Texts(exhibit, "missing"))}});
  }
  return report::Table({"Attempt", "Outcome", "Took", "Detail", "Files"}, rows);
}

Html VersionDetails(const Json& version) {
  const std::string shell = Text(version, "open_shell");
  const Html facts = report::Facts(
      {{"Version in the guest", Text(version, "reported_version")},
       {"The rate holds under", Join(Texts(version, "conditions"), "; ")},
       {"With the target absent", Text(version, "target_absent")},
       {"Generation", Text(Member(version, "environment"), "generation")},
       {"First hit's VM",
        shell.empty() ? Html() : Html{Code(shell), " until ", Text(version, "kept_until")}}});
  return report::Details(
      Html{Code(Text(version, "version")), " ", Text(version, "summary")},
      Html{facts, report::TableOf(Member(version, "crashes"), {"signature", "count", "hits"}),
           EvidenceTable(version), report::NetworkSection(Member(version, "network"))});
}

}  // namespace

std::string HtmlPage(const Json& report) {
  const Json& versions = Member(report, "versions");
  std::vector<Row> rows;
  Html details;
  for (const Json& version : versions) {
    rows.push_back({Code(Text(version, "version")), Badge(Text(version, "result"), ToneOf(version)),
                    Cat(Integer(version, "hits"), " of ", Integer(version, "attempts")),
                    IntervalOf(version), Integer(version, "crashes_without_control"),
                    Integer(version, "timeouts"), Integer(version, "lab_errors"),
                    Text(version, "cause")});
    details += VersionDetails(version);
  }
  std::vector<std::string> ranges;
  for (const Json& range : Member(report, "ranges")) ranges.push_back(Text(range, "summary"));
  const Json& method = Member(report, "method");
  const Json& behaviour = Member(report, "behaviour");
  const Html table = report::Table({"Version", "Result", "Hits", "95% interval",
                                    "Crashes without control", "Timeouts", "Lab errors", "Cause"},
                                   rows);
  const Html how = report::Facts({{"PoC as received", Code(Text(Member(report, "poc"), "sha256"))},
                                  {"Edits", EditsOf(report)},
                                  {"Command", Code(Text(method, "command"))},
                                  {"User", Text(method, "user")},
                                  {"Second VM", Text(method, "peer")},
                                  {"A hit is", report::Plain(Member(method, "oracle"))}});
  const Html traced = behaviour.is_null() ? Html() : detonate::BehaviourSections(behaviour);
  return report::Page(
      report, TitleOf(report),
      {Section("Hit rate by version", Html{Curve(versions), table}),
       Section("Ranges", List(ranges)), Section("Take care", List(CaveatsOf(report))),
       Section("Method", how), Section("Evidence", details),
       Section("What the PoC did in one traced attempt", traced)});
}

}  // namespace blastcell::triage
