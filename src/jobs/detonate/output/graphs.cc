#include "jobs/detonate/output/graphs.h"

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/output/view.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using report::Html;
using report::Tag;

constexpr size_t kMaxLines = 80;
constexpr int64_t kRow = 22, kTop = 28, kIndent = 16, kBarsFrom = 640, kBarsWidth = 440;

Html Box(int64_t x, int64_t y, int64_t width, int64_t height, const std::string& style,
         const Html& tip) {
  return Tag("rect",
             {{"x", Cat(x)},
              {"y", Cat(y)},
              {"width", Cat(width)},
              {"height", Cat(height)},
              {"rx", "2"},
              {"class", style}},
             Tag("title", tip));
}

Html Label(int64_t x, int64_t y, const Html& text, const char* anchor = "start") {
  return Tag("text", {{"x", Cat(x)}, {"y", Cat(y)}, {"text-anchor", anchor}}, text);
}

Html Stroke(const std::string& path) { return Tag("path", {{"d", path}, {"class", "axis"}}, {}); }

}  // namespace

Html ProcessGraph(const Json& report) {
  size_t left_out = 0;
  const std::vector<TreeLine> lines = ProcessTree(report, kMaxLines, left_out);
  if (lines.empty()) return {};
  int64_t span = 1;
  for (const Json& process : Member(report, "processes")) {
    span = std::max({span, Integer(process, "start_ms"), Integer(process, "end_ms")});
  }
  const auto x_of = [&](int64_t time) {
    return kBarsFrom + std::min(time, span) * kBarsWidth / span;
  };
  const int64_t height = kTop + kRow * std::ssize(lines);
  Html drawing = {
      Label(kBarsFrom, 14, "0"),
      Label(kBarsFrom + kBarsWidth, 14, report::FormatDuration(span), "end"),
      Stroke(Cat('M', kBarsFrom, " 20V", height, 'M', kBarsFrom + kBarsWidth, " 20V", height))};
  std::map<int64_t, int64_t> y_of_process;
  std::map<size_t, int64_t> y_of_depth;
  int64_t y = kTop + kRow / 2;
  for (const TreeLine& line : lines) {
    const Json& process = *line.process;
    const int64_t x = 6 + kIndent * std::min<int64_t>(line.depth, 20);
    if (line.depth > 0)
      drawing +=
          Stroke(Cat('M', x - kIndent, ' ', y_of_depth[line.depth - 1] + 4, 'V', y, 'H', x - 4));
    y_of_depth[line.depth] = y_of_process[Integer(process, "id")] = y;
    const std::string command = report::Shorten(CommandLine(process), 500);
    const std::string remarks = ProcessRemarks(process);
    const std::string text =
        Printable(remarks.empty() ? command : Cat('(', remarks, ") ", command));
    const int64_t start = x_of(Integer(process, "start_ms"));
    drawing +=
        {Box(x - 3, y - 3, 6, 6, "mark", command),
         Label(x + 9, y + 4,
               {report::Shorten(text, (kBarsFrom - x - 20) * 10 / 73), Tag("title", command)}),
         Box(start, y - 3, std::max<int64_t>(x_of(Integer(process, "end_ms", span)) - start, 2), 6,
             "mark", command)};
    y += kRow;
  }
  for (const Json& signature : Member(report, "signatures")) {
    if (Text(signature, "severity") == "low") continue;
    for (const Json& evidence : Member(signature, "evidence")) {
      const auto row = y_of_process.find(Integer(evidence, "process"));
      if (row == y_of_process.end()) continue;
      drawing += Box(x_of(Integer(evidence, "time_ms")) - 3, row->second - 8, 6, 16,
                     Text(signature, "severity") == "high" ? "mark bad" : "mark warn",
                     Text(signature, "title"));
    }
  }
  return {
      Tag("svg",
          {{"viewBox", Cat("0 0 ", kBarsFrom + kBarsWidth + 8, ' ', height)},
           {"class", "graph"},
           {"role", "img"},
           {"aria-label", "Process tree and lifetimes"}},
          drawing),
      Tag("p", report::Muted(Cat(
                   "Bars show when each process lived, and tall marks where a signature matched.",
                   left_out == 0 ? "" : Cat(' ', left_out, " more processes are not drawn."))))};
}

Html Timeline(const Json& report) {
  std::multimap<int64_t, report::Row> events;
  const auto add = [&](int64_t time, const Html& kind, const std::string& text) {
    events.emplace(time, report::Row{report::FormatDuration(time), kind,
                                     report::Code(report::Shorten(text, 300))});
  };
  for (const Json& process : Member(report, "processes")) {
    if (!Flag(process, "forked"))
      add(Integer(process, "start_ms"), "process", CommandLine(process));
  }
  for (const Json& file : Member(report, "files")) {
    if (file.contains("time_ms"))
      add(Integer(file, "time_ms"), "file", Cat(DescribeChange(file), ' ', Text(file, "path")));
  }
  for (const Json& socket : Member(report, "sockets")) {
    add(Integer(socket, "time_ms"), "socket",
        Cat(Text(socket, "action"), ' ', Text(socket, "protocol"), ' ', Text(socket, "address"),
            " port ", Integer(socket, "port")));
  }
  for (const Json& signature : Member(report, "signatures")) {
    const std::string severity = Text(signature, "severity");
    add(Integer(signature["evidence"][0], "time_ms"),
        report::Badge(severity, SeverityTone(severity)), Text(signature, "title"));
  }
  std::vector<report::Row> rows;
  rows.reserve(events.size());
  for (auto& [time, row] : events) rows.push_back(std::move(row));
  if (rows.empty()) return {};
  return report::Details(report::Count(rows.size(), "event"),
                         report::Table({"time", "kind", "what"}, rows), rows.size() <= 40);
}

}  // namespace blastcell::detonate
