#include "jobs/firmware/page.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "report/html.h"
#include "report/terminal.h"

namespace blastcell::firmware {
namespace {

using report::Facts;
using report::Html;
using report::Section;
using report::TableOf;
using report::Tag;

Html EntropyPlot(const Json& report) {
  constexpr int kLeft = 24;
  constexpr int kWidth = 768;
  constexpr int kPerBit = 15;
  constexpr int kBottom = 10 + 8 * kPerBit;
  const Json& curve = Member(report, "entropy");
  if (curve.empty()) return {};
  std::string points = Cat(kLeft, ",", kBottom);
  for (size_t i = 0; i < curve.size(); ++i) {
    const auto y = kBottom - static_cast<int>(std::clamp(curve[i].get<double>(), 0., 8.) * kPerBit);
    for (const size_t edge : {i, i + 1}) {
      points += Cat(" ", kLeft + edge * kWidth / curve.size(), ",", y);
    }
  }
  points += Cat(" ", kLeft + kWidth, ",", kBottom);
  Html parts = Tag("polygon", {{"class", "mark"}, {"points", points}}, {});
  for (const int bits : {0, 4, 8}) {
    const int y = kBottom - bits * kPerBit;
    parts += Tag("path", {{"class", "axis"}, {"d", Cat("M", kLeft, " ", y, "h", kWidth)}}, {});
    parts += Tag("text", {{"x", "6"}, {"y", Cat(y + 4)}}, bits);
  }
  const std::string below = Cat(kBottom + 16);
  parts += Tag("text", {{"x", Cat(kLeft)}, {"y", below}}, "0");
  parts += Tag("text", {{"x", Cat(kLeft + kWidth)}, {"y", below}, {"text-anchor", "end"}},
               FormatSize(Integer(Member(report, "image"), "size")));
  return {Tag("svg", {{"viewBox", "0 0 800 152"}, {"role", "img"}}, parts),
          Tag("p", report::Muted("Bits a byte. Near 8, data is compressed or encrypted."))};
}

Html Overview(const Json& report) {
  const Json& image = Member(report, "image");
  const Json& rootfs = Member(report, "rootfs");
  const Html about = Facts({{"size", FormatSize(Integer(image, "size"))},
                            {"SHA-256", report::Code(Text(image, "sha256"))}});
  if (rootfs.is_null()) return about;
  Html files;
  for (const char* name : {"rootfs.tar", "listing.jsonl", "sbom.cdx.json"}) {
    files += {report::Link(name, name), " "};
  }
  if (report.contains("syscalls")) files += report::Link("syscalls.log", "syscalls.log");
  const Html root = TableOf(Json::array({rootfs}), {"filesystem", "arch", "endian", "regular_files",
                                                    "symlinks", "folders", "devices"});
  return {about, Section("Root filesystem", {root, Tag("p", files)})};
}

Html Program(const Json& program) {
  if (program.is_null()) return {};
  const Json& code = Member(program, "exit_code");
  return Section("Program",
                 {Facts({{"command", report::Code(Join(Texts(program, "argv"), " "))},
                         {"exit code", code.is_null() ? "still running" : report::Plain(code)}}),
                  report::Pre(Text(program, "output"))});
}

Html Boot(const Json& report) {
  const Json& boot = Member(report, "boot");
  if (boot.is_null()) return {};
  const auto fact = [&](const char* key) { return Html(report::Plain(Member(boot, key))); };
  return {
      Section("Boot", {Facts({{"reached", fact("reached")},
                              {"seconds", fact("seconds")},
                              {"init", fact("init")},
                              {"what to try", fact("advice")},
                              {"sandbox", Text(report, "sandbox")},
                              {"snapshot", Text(report, "snapshot")}}),
                       report::Details("End of the console", report::Pre(Text(boot, "console")))}),
      Program(Member(report, "program")),
      Section("Services", TableOf(Member(report, "services"), {"protocol", "port", "process", "lan",
                                                               "wan", "http_status", "needs"})),
      Section("Interventions", TableOf(Member(boot, "interventions"), {"id", "detail"})),
      Section("Crashes during boot", TableOf(Member(boot, "crashes"), {"process", "signal"})),
      Section("Cases", TableOf(Member(report, "cases"),
                               {"name", "result", "status", "reason", "confirmed", "request"})),
      report::NetworkSection(Member(report, "network"))};
}

std::string DiffPage(const Json& report) {
  Html body = Facts({{"a", Text(Member(Member(report, "a"), "image"), "name")},
                     {"b", Text(Member(Member(report, "b"), "image"), "name")}});
  for (const auto& [what, changes] : Member(report, "diff").items()) {
    const Html table = TableOf(changes, {"name", "change", "a", "b"});
    body += Section(Cat("Changes in ", what), table.empty() ? report::Muted("None.") : table);
  }
  return report::Page(report, "Firmware diff", body);
}

}  // namespace

std::string Page(const Json& report) {
  if (Text(report, "action") == "diff") return DiffPage(report);
  const auto table = [&](const char* title, const char* key, const std::vector<std::string>& of) {
    return Section(title, TableOf(Member(report, key), of));
  };
  const Html body = {
      Overview(report),
      table("Findings", "findings", {"severity", "title", "path", "detail"}),
      Boot(report),
      table("Layers", "layers",
            {"id", "parent", "part", "format", "offset", "size", "detail", "damage"}),
      Section("Entropy", EntropyPlot(report)),
      table("Started at boot", "startup", {"name", "source", "command"}),
      table("Components", "components", {"name", "version", "source", "path"})};
  return report::Page(report, Text(Member(report, "image"), "name"), body);
}

}  // namespace blastcell::firmware
