#include "jobs/detonate/output/page.h"

#include "base/text.h"
#include "behaviour/graphs.h"
#include "behaviour/page.h"
#include "behaviour/view.h"
#include "jobs/detonate/output/view.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using report::Code;
using report::Html;
using report::Muted;
using report::Pre;
using report::Section;
using report::Tag;

constexpr size_t kMaxShownOutput = 64 << 10;
constexpr size_t kMaxShownConversations = 50;

Html OneToALine(const std::vector<std::string>& lines) {
  Html list;
  for (const std::string& line : lines) list += Tag("div", line);
  return list;
}

Html VerdictBadge(Verdict verdict) {
  return report::Badge(codec::WordFor(verdict), VerdictTone(verdict));
}

Html LinkToPart(const Report& part, const Html& text) {
  return report::Link(part.folder.value_or("") + "/report.html", text);
}

Html Overview(const Report& report) {
  const SampleInfo& sample = report.sample;
  return report::Facts({{"why", OneToALine(report.reasons)},
                        {"next", OneToALine(report.suggestions)},
                        {"run", report.HasRun() ? DescribeRun(report) : ""},
                        {"sample", DescribeSample(sample)},
                        {"package", DescribePackage(report)},
                        {"phase", report.phase.value_or("")},
                        {"from", report.container ? report.container->name : ""},
                        {"adjusted", OneToALine(sample.adjustments)},
                        {"SHA-256", Code(sample.sha256)},
                        {"SHA-1", Code(sample.sha1)},
                        {"MD5", Code(sample.md5)},
                        {"notes", OneToALine(report.notes)}});
}

Html FlowTable(const Report& report) {
  if (!report.flows) return {};
  std::vector<report::Row> rows;
  for (const model::Flow& flow : *report.flows) {
    rows.push_back({Code(flow.what), Code(report::Defang(flow.to)), flow.service,
                    Join(flow.encodings, " of "), codec::WordFor(flow.proof)});
  }
  return report::Table({"what", "to", "by", "as", "proof"}, rows);
}

Html Conversations(const model::Traffic& traffic) {
  Html all;
  size_t count = 0;
  const auto add = [&](const std::string& title, std::string_view sent, const std::string& answer) {
    if (sent.empty() || ++count > kMaxShownConversations) return;
    all += report::Details(Code(report::Shorten(title, 200)),
                           report::Facts({{"sent", Pre(sent)}, {"answer", Pre(answer)}}));
  };
  for (const model::HttpExchange& entry : traffic.http) {
    add(Cat(entry.method, ' ', report::Defang(entry.host + entry.path)),
        Trim(Cat(entry.headers, "\n\n", entry.body_preview)),
        Cat(entry.status, '\n', entry.response_preview));
  }
  for (const model::Connection& entry : traffic.connections) {
    add(Cat(codec::WordFor(entry.protocol), ' ', report::Defang(entry.address), " port ",
            entry.port),
        entry.data_preview, entry.reply_preview);
  }
  if (count > kMaxShownConversations) {
    all += Tag("p", Muted(Cat(count - kMaxShownConversations, " more are in report.json.")));
  }
  return all;
}

Html IndicatorTable(const std::vector<Ioc>& iocs) {
  std::vector<report::Row> rows(iocs.size());  // Those past the limit are only counted.
  for (size_t i = 0; i < std::min(iocs.size(), report::kMaxRows); ++i) {
    rows[i] = {codec::WordFor(iocs[i].type), Code(report::Defang(iocs[i].value)), iocs[i].context,
               iocs[i].member.value_or(""), iocs[i].detect.value_or(false) ? "yes" : ""};
  }
  return report::Table({"type", "value", "context", "member", "detect"}, rows);
}

Html PartSections(const Report& report) {
  std::vector<report::Row> rows;
  for (const Report& member : report.Members()) {
    rows.push_back({LinkToPart(member, member.sample.path.value_or("")),
                    VerdictBadge(member.verdict), OneToALine(member.reasons)});
  }
  Html sections = Section("Members", report::Table({"member", "verdict", "why"}, rows));
  rows.clear();
  for (const Report& phase : report.Phases()) {
    rows.push_back({LinkToPart(phase, phase.phase.value_or("")), VerdictBadge(phase.verdict),
                    OneToALine(SummaryOf(phase, HostsOf(phase)))});
  }
  sections += Section("Phases", report::Table({"phase", "verdict", "what it did"}, rows));
  if (report.not_run)
    sections += Section("Not run", report::TableOf(*report.not_run, &NotRun::what, &NotRun::why));
  return sections;
}

Html DocumentSections(const Report& report) {
  Html sections;
  for (const Document& document : report.documents.value_or(std::vector<Document>())) {
    std::vector<std::pair<std::string, Html>> facts;
    for (const auto& [label, value] : DescribeDocument(document))
      facts.emplace_back(label, Pre(value));
    Html body = report::Facts(facts);
    if (!document.headers.empty()) {
      body += report::Details(
          "All headers", report::TableOf(document.headers, &MailHeader::name, &MailHeader::value));
    }
    sections += Section(document.path, body);
  }
  return sections;
}

Html StaticSection(const StaticFacts& facts) {
  const auto folded = [](const std::vector<std::string>& lines) {
    return lines.empty() ? Html() : report::Details(lines.size(), Pre(Join(lines, "\n")));
  };
  std::vector<std::string> urls;
  std::ranges::transform(facts.urls, std::back_inserter(urls), report::Defang);
  return Section(
      "In the file",
      report::Facts({{"TLSH", facts.tlsh},
                     {"packer", facts.packer},
                     {"URLs", OneToALine(urls)},
                     {"libraries", Join(facts.libraries, ", ")},
                     {"imports", folded(facts.imports)},
                     {"strings", folded(facts.strings)},
                     {"left out",
                      facts.left_out > 0 ? Cat(facts.left_out, " entries past the limits") : ""}}));
}

Html OtherRunSections(const Report& report, const std::vector<std::string>& hosts) {
  const auto listed = [&](const std::vector<std::string>& differences) {
    Html lines;
    for (const std::string& line : differences) {
      lines += Tag("div", Code(behaviour::DefangWithin(line, hosts)));
    }
    return lines;
  };
  Html all;
  for (const auto& [title, run] : OtherRuns(report)) {
    const Differences differences = run->differences.value_or(Differences());
    const std::string setup = run->branch ? run->branch->setup : "";
    const Html here = listed(differences.only_here);
    const Html main = listed(differences.only_in_main);
    all += Section(
        title, report::Facts(
                   {{"verdict", {VerdictBadge(run->verdict), " ", LinkToPart(*run, "its report")}},
                    {"setup", setup.empty() ? Html() : Code(setup)},
                    {"difference", here.empty() && main.empty() ? "none" : ""},
                    {"only there", here},
                    {"not there", main}}));
  }
  return all;
}

}  // namespace

std::string ReportPage(const Report& report) {
  const std::vector<std::string> hosts = HostsOf(report);
  Html body = {Tag("p", OneToALine(SummaryOf(report, hosts))),
               Overview(report),
               Section("Data that left", FlowTable(report)),
               PartSections(report),
               DocumentSections(report),
               OtherRunSections(report, hosts),
               behaviour::BehaviourSections(report, hosts)};
  if (report.HasRun()) {
    body += {report::NetworkSection(report.traffic()),
             Section("Conversations", Conversations(report.traffic())),
             Section("Timeline", behaviour::Timeline(report)),
             Section("Output", Pre(report::Shorten(report.run.stdout_, kMaxShownOutput))),
             Section("Error output", Pre(report::Shorten(report.run.stderr_, kMaxShownOutput)))};
  }
  if (report.static_) body += StaticSection(*report.static_);
  body +=
      {Section("Indicators", IndicatorTable(report.iocs)),
       Tag("p", Muted("Network traffic, and files whose source is the disk, were recorded from "
                      "outside the guest. "
                      "Processes, sockets, output and the other files rest on the guest's word."))};
  return report::Page(
      report, codec::ViewOf(report.environment), report.sample.name, body,
      VerdictBadge(report.verdict),
      "svg.graph text { font-family: ui-monospace, monospace } details p, details ul { "
      "margin: .3rem 0 }");
}

}  // namespace blastcell::detonate
