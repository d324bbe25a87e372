#include "behaviour/graphs.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "behaviour/view.h"
#include "report/terminal.h"

namespace blastcell::behaviour {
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

Html ProcessGraph(const model::Behaviour& behaviour) {
  size_t left_out = 0;
  const std::vector<TreeLine> lines = ProcessTree(behaviour, kMaxLines, left_out);
  if (lines.empty()) return {};
  int64_t span = 1;
  for (const model::Process& process : behaviour.processes) {
    span = std::max({span, process.start_ms, process.end_ms.value_or(0)});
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
    const model::Process& process = *line.process;
    const int64_t x = 6 + kIndent * std::min<int64_t>(line.depth, 20);
    if (line.depth > 0)
      drawing +=
          Stroke(Cat('M', x - kIndent, ' ', y_of_depth[line.depth - 1] + 4, 'V', y, 'H', x - 4));
    y_of_depth[line.depth] = y_of_process[process.id] = y;
    const std::string command = report::Shorten(CommandLine(process), 500);
    const std::string remarks = ProcessRemarks(process);
    const std::string text =
        Printable(remarks.empty() ? command : Cat('(', remarks, ") ", command));
    const int64_t start = x_of(process.start_ms);
    drawing +=
        {Box(x - 3, y - 3, 6, 6, "mark", command),
         Label(x + 9, y + 4,
               {report::Shorten(text, (kBarsFrom - x - 20) * 10 / 73), Tag("title", command)}),
         Box(start, y - 3, std::max<int64_t>(x_of(process.end_ms.value_or(span)) - start, 2), 6,
             "mark", command)};
    y += kRow;
  }
  for (const model::Signature& signature : behaviour.signatures) {
    if (signature.severity == model::Severity::kLow) continue;
    for (const model::SignatureMatch& evidence : signature.evidence) {
      const auto row = y_of_process.find(evidence.process.value_or(0));
      if (row == y_of_process.end()) continue;
      drawing += Box(x_of(evidence.time_ms) - 3, row->second - 8, 6, 16,
                     signature.severity == model::Severity::kHigh ? "mark bad" : "mark warn",
                     signature.title);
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

Html Timeline(const model::Behaviour& behaviour) {
  std::multimap<int64_t, report::Row> events;
  const auto add = [&](int64_t time, const Html& kind, const std::string& text) {
    events.emplace(time, report::Row{report::FormatDuration(time), kind,
                                     report::Code(report::Shorten(text, 300))});
  };
  for (const model::Process& process : behaviour.processes) {
    if (!process.forked) add(process.start_ms, "process", CommandLine(process));
  }
  for (const model::FileChange& file : behaviour.files) {
    if (file.time_ms) add(*file.time_ms, "file", Cat(DescribeChange(file), ' ', file.path));
  }
  for (const model::SocketUse& socket : behaviour.sockets) {
    add(socket.time_ms, "socket",
        Cat(codec::WordFor(socket.action), ' ', codec::WordFor(socket.protocol), ' ',
            socket.address, " port ", socket.port));
  }
  for (const model::Signature& signature : behaviour.signatures) {
    add(signature.evidence.at(0).time_ms, SeverityBadge(signature.severity), signature.title);
  }
  std::vector<report::Row> rows;
  rows.reserve(events.size());
  for (auto& [time, row] : events) rows.push_back(std::move(row));
  if (rows.empty()) return {};
  return report::Details(report::Count(rows.size(), "event"),
                         report::Table({"time", "kind", "what"}, rows), rows.size() <= 40);
}

}  // namespace blastcell::behaviour
