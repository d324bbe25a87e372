#include "jobs/firmware/output/page.h"

#include <algorithm>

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

Html EntropyPlot(const std::vector<double>& curve, uint64_t image_size) {
  constexpr int kLeft = 24;
  constexpr int kWidth = 768;
  constexpr int kPerBit = 15;
  constexpr int kBottom = 10 + 8 * kPerBit;
  if (curve.empty()) return {};
  std::string points = Cat(kLeft, ",", kBottom);
  for (size_t i = 0; i < curve.size(); ++i) {
    const auto y = kBottom - static_cast<int>(std::clamp(curve[i], 0., 8.) * kPerBit);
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
               FormatSize(image_size));
  return {Tag("svg", {{"viewBox", "0 0 800 152"}, {"role", "img"}}, parts),
          Tag("p", report::Muted("Bits a byte. Near 8, data is compressed or encrypted."))};
}

Html Overview(const Report& report, const Image& image) {
  using Root = RootFilesystem;
  if (report.from_snapshot) return {};
  const std::string parts = report.parts.value_or("");
  const Html about = Facts({{"size", FormatSize(image.size)},
                            {"SHA-256", report::Code(image.sha256)},
                            {"system", report.system.value_or("")},
                            {"parts", parts.empty() ? Html() : report::Link(parts, parts)}});
  const Root* rootfs = ValueOf(report.rootfs);
  if (rootfs == nullptr) return about;
  Html files;
  for (const char* name : {"rootfs.tar", "listing.jsonl", "sbom.cdx.json"}) {
    files += {report::Link(name, name), " "};
  }
  if (report.syscalls) files += report::Link("syscalls.log", "syscalls.log");
  const Html root = TableOf(std::vector{*rootfs}, &Root::filesystem, &Root::arch, &Root::endian,
                            &Root::regular_files, &Root::symlinks, &Root::folders, &Root::devices);
  std::vector<report::Row> rows;
  for (const ImageFilesystem& one : ItemsOf(report.filesystems)) {
    rows.push_back({one.id, codec::WordFor(one.role), one.filesystem, one.regular_files,
                    report::Link(one.archive, one.archive)});
  }
  if (rows.size() < 2) rows.clear();
  return {
      about, Section("Root filesystem", {root, Tag("p", files)}),
      Section("Filesystems", report::Table({"id", "role", "format", "files", "archive"}, rows))};
}

Html VulnerabilitiesSection(const Report& report) {
  using One = Vulnerability;
  if (!report.feed) return {};
  return Section("Vulnerabilities",
                 {Tag("p", WhatWasChecked(report)),
                  TableOf(ItemsOf(report.vulnerabilities), &One::id, &One::score, &One::component,
                          &One::version, &One::exposure, &One::summary)});
}

Html CrashList(const std::vector<Crash>& crashes, const std::string& where = "") {
  Html list;
  for (const Crash& crash : crashes) {
    list += report::Details(Cat(where, crash.process, " died of signal ", crash.signal,
                                crash.place ? " at " + *crash.place : ""),
                            report::Pre(crash.registers.value_or("")));
  }
  return list;
}

Html CasesSection(const std::vector<CaseReport>& cases) {
  Html content = TableOf(cases, &CaseReport::name, &CaseReport::result, &CaseReport::status,
                         &CaseReport::reason, &CaseReport::confirmed, &CaseReport::request);
  for (size_t n = 0; n < std::min(cases.size(), report::kMaxRows); ++n) {
    content += CrashList(cases[n].crashes, cases[n].name + ": ");
  }
  return Section("Cases", content);
}

Html FuzzingSection(const std::optional<Fuzzing>& fuzzing) {
  if (!fuzzing) return {};
  return Section("Fuzzing", {Tag("p", fuzzing->Sentence()),
                             TableOf(fuzzing->faults, &FaultGroup::name, &FaultGroup::inputs,
                                     &FaultGroup::first_seconds, &FaultGroup::reproduced)});
}

Html PageLinks(const std::vector<Service>& services) {
  Html links;
  for (const Service& service : services) {
    if (service.page) links += {report::Link(*service.page, *service.page), " "};
  }
  return links.empty() ? Html() : Tag("p", links);
}

Html ProgramSection(const std::optional<Program>& program) {
  if (!program) return {};
  const std::optional<int>& code = program->exit_code;
  return Section("Program", {Facts({{"command", report::Code(Join(program->argv, " "))},
                                    {"exit code", code ? Cat(*code) : "still running"}}),
                             report::Pre(program->output)});
}

Html BootSections(const Report& report) {
  if (!report.boot) return {};
  const Boot& boot = *report.boot;
  const auto fact = [](const auto& value) { return Html(report::Plain(codec::ViewOf(value))); };
  return {Section("Boot",
                  {Facts({{"reached", fact(boot.reached)},
                          {"seconds", fact(boot.seconds)},
                          {"init", fact(boot.init)},
                          {"what to try", fact(boot.advice)},
                          {"snapshot", fact(report.snapshot)}}),
                   report::Details("End of the console", report::Pre(boot.console.value_or("")))}),
          ProgramSection(report.program),
          Section("Services", {TableOf(ItemsOf(report.services), &Service::protocol, &Service::port,
                                       &Service::process, &Service::lan, &Service::wan,
                                       &Service::http_status, &Service::tls, &Service::needs),
                               PageLinks(ItemsOf(report.services))}),
          Section("Interventions",
                  TableOf(ItemsOf(boot.interventions), &Intervention::id, &Intervention::detail)),
          Section("Crashes during boot", CrashList(ItemsOf(boot.crashes))),
          report.network ? report::NetworkSection(*report.network) : Html()};
}

std::string DiffPage(const Report& report) {
  Html body = Facts({{"a", ImageName(*report.a)}, {"b", ImageName(*report.b)}});
  if (const Diff* diff = ValueOf(report.diff)) {
    for (const auto& [name, changes] : diff->Parts()) {
      const Html table = TableOf(changes, &Change::name, &Change::change, &Change::a, &Change::b);
      body += Section(Cat("Changes in ", name), table.empty() ? report::Muted("None.") : table);
    }
    Html texts;
    for (const Change& change : ItemsOf(diff->files)) {
      if (change.text) texts += report::Details(change.name, report::Pre(*change.text));
    }
    body += Section("Changed text", texts);
  }
  return report::Page(report, codec::ViewOf(report.environment), "Firmware diff", body, {}, "",
                      FailureOf(report));
}

}  // namespace

std::string Page(const Report& report) {
  if (report.a && report.b) return DiffPage(report);
  const Image image = report.image.value_or(Image());
  const Html body = {
      Overview(report, image),
      Section("Findings", TableOf(ItemsOf(report.findings), &Finding::severity, &Finding::title,
                                  &Finding::path, &Finding::detail)),
      VulnerabilitiesSection(report),
      BootSections(report),
      FuzzingSection(report.fuzzing),
      CasesSection(ItemsOf(report.cases)),
      Section("Layers", TableOf(ItemsOf(report.layers), &Layer::id, &Layer::parent, &Layer::part,
                                &Layer::format, &Layer::offset, &Layer::size, &Layer::detail,
                                &Layer::damage)),
      Section("Entropy", EntropyPlot(ItemsOf(report.entropy), image.size)),
      Section("Started at boot", TableOf(ItemsOf(report.startup), &StartupEntry::name,
                                         &StartupEntry::source, &StartupEntry::command)),
      Section("Components",
              TableOf(ItemsOf(report.components), &Component::name, &Component::version,
                      &Component::source, &Component::path, &Component::exposure)),
      Section("Hardening", TableOf(ItemsOf(report.hardening), &Hardening::path, &Hardening::nx,
                                   &Hardening::pie, &Hardening::relro, &Hardening::canary))};
  return report::Page(report, codec::ViewOf(report.environment), ImageName(report), body, {}, "",
                      FailureOf(report));
}

}  // namespace blastcell::firmware
