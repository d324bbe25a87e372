#include "jobs/detonate/output/page.h"

#include "base/json.h"
#include "base/text.h"
#include "jobs/detonate/output/graphs.h"
#include "jobs/detonate/output/view.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

using namespace report;  // NOLINT(google-build-using-namespace): this file is all markup.

constexpr size_t kMaxShownOutput = 64 << 10;
constexpr size_t kMaxConversations = 50;

Html ProcessLink(const Json& entry) {
  const int64_t id = Integer(entry, "process");
  return id == 0 ? Html() : Link(Cat("#p", id), Cat('#', id));
}

Html List(const std::vector<std::string>& lines) {
  Html list;
  for (const std::string& line : lines) list += Tag("div", line);
  return list;
}

Html Rows(const Json& list, const std::vector<std::string>& headings,
          const std::function<Row(const Json&)>& make) {
  std::vector<Row> rows;
  for (const Json& entry : list) rows.push_back(rows.size() < kMaxRows ? make(entry) : Row());
  return Table(headings, rows);
}

Html Overview(const Json& report) {
  const Json& sample = Member(report, "sample");
  return Facts({{"why", List(Texts(report, "reasons"))},
                {"next", List(Texts(report, "suggestions"))},
                {"run", report.contains("members") ? "" : DescribeRun(report)},
                {"sample", DescribeSample(sample)},
                {"from", Text(Member(report, "container"), "name")},
                {"adjusted", List(Texts(sample, "adjustments"))},
                {"SHA-256", Code(Text(sample, "sha256"))},
                {"SHA-1", Code(Text(sample, "sha1"))},
                {"MD5", Code(Text(sample, "md5"))},
                {"notes", List(Texts(report, "notes"))}});
}

Html Signatures(const Json& report) {
  Html all;
  for (const Json& signature : Member(report, "signatures")) {
    const std::string severity = Text(signature, "severity");
    const std::string author = Text(signature, "author");
    Html evidence;
    for (const Json& entry : Member(signature, "evidence")) {
      evidence +=
          Tag("li", {Code(DefangWithin(Text(entry, "text"), report)), " ", ProcessLink(entry)});
    }
    const int64_t more = Integer(signature, "matches") - std::ssize(signature["evidence"]);
    if (more > 0) evidence += Tag("li", Muted({Integer(signature, "matches"), " matches in all"}));
    const Html about = Muted({Text(signature, "description"), " Rule ", Code(Text(signature, "id")),
                              author.empty() ? "" : ", by " + author, "."});
    all += Details(
        {Badge(severity, SeverityTone(severity)), " ", Tag("strong", Text(signature, "title")), " ",
         Muted(Cat(Text(signature, "tactic"), ' ', Join(Texts(signature, "attack"), " ")))},
        {Tag("p", about), Tag("ul", evidence)}, severity != "low");
  }
  return all;
}

Html Processes(const Json& report) {
  const Json& processes = Member(report, "processes");
  if (processes.empty()) return {};
  const Html table = Rows(
      processes, {"id", "parent", "pid", "uid", "program", "arguments"},
      [](const Json& process) -> Row {
        const int64_t id = Integer(process, "id");
        return {Tag("span", {{"id", Cat('p', id)}}, Cat('#', id)),
                Plain(process["parent"]),
                Integer(process, "pid"),
                Integer(process, "uid"),
                Code(Text(process, "exe")),
                {Code(Shorten(CommandLine(process), 2000)), " ", Muted(ProcessRemarks(process))}};
      });
  return {ProcessGraph(report), Details(Count(processes.size(), "process"), table)};
}

Html Files(const Json& report) {
  return Rows(
      Member(report, "files"), {"change", "path", "size", "SHA-256", "process", "source"},
      [](const Json& file) -> Row {
        const std::string target = Text(file, "target");
        const bool sized = file.contains("size") && Text(file, "type") == "file";
        return {DescribeChange(file),
                Code(Cat(Text(file, "path"), Text(file, "type") == "folder" ? "/" : "",
                         target.empty() ? "" : " -> ", target)),
                sized ? FormatSize(Integer(file, "size")) : "",
                Tag("code", {{"title", Text(file, "sha256")}}, Text(file, "sha256").substr(0, 16)),
                ProcessLink(file),
                Text(file, "source")};
      });
}

Html Conversations(const Json& network) {
  Html all;
  size_t count = 0;
  const auto add = [&](const std::string& title, const std::string& sent,
                       const std::string& answer) {
    if (sent.empty() || ++count > kMaxConversations) return;
    all +=
        Details(Code(Shorten(title, 200)), Facts({{"sent", Pre(sent)}, {"answer", Pre(answer)}}));
  };
  for (const Json& entry : Member(network, "http")) {
    add(Cat(Text(entry, "method"), ' ', Defang(Text(entry, "host") + Text(entry, "path"))),
        std::string(
            Trim(Cat(Plain(Member(entry, "headers")), "\n\n", Text(entry, "body_preview")))),
        Cat(Integer(entry, "status"), '\n', Text(entry, "response_preview")));
  }
  for (const Json& entry : Member(network, "connections")) {
    add(Cat(Text(entry, "protocol"), ' ', Defang(Text(entry, "address")), " port ",
            Integer(entry, "port")),
        Text(entry, "data_preview"), Text(entry, "reply_preview"));
  }
  if (count > kMaxConversations) {
    all += Tag("p", Muted(Cat(count - kMaxConversations, " more are in report.json.")));
  }
  return all;
}

Html Indicators(const Json& report) {
  return Rows(Member(report, "iocs"), {"type", "value", "context"}, [](const Json& ioc) -> Row {
    return {Text(ioc, "type"), Code(Defang(Text(ioc, "value"))), Text(ioc, "context")};
  });
}

Html Members(const Json& report) {
  return Rows(
      Member(report, "members"), {"member", "verdict", "why"}, [](const Json& member) -> Row {
        const std::string verdict = Text(member, "verdict");
        return {Link(Text(member, "folder") + "/report.html", Text(member["sample"], "path")),
                Badge(verdict, VerdictTone(verdict)), List(Texts(member, "reasons"))};
      });
}

Html Comparisons(const Json& report) {
  Html all;
  for (const auto& [title, run] : OtherRuns(report)) {
    const auto facts = [&report, &differences = Member(*run, "differences")](const char* list) {
      Html lines;
      for (const std::string& fact : Texts(differences, list)) {
        lines += Tag("div", Code(DefangWithin(fact, report)));
      }
      return lines;
    };
    const std::string verdict = Text(*run, "verdict");
    const std::string setup = Text(Member(*run, "branch"), "setup");
    const Html here = facts("only_here");
    const Html main = facts("only_in_main");
    all += Section(title, Facts({{"verdict",
                                  {Badge(verdict, VerdictTone(verdict)), " ",
                                   Link(Text(*run, "folder") + "/report.html", "its report")}},
                                 {"setup", setup.empty() ? Html() : Code(setup)},
                                 {"difference", here.empty() && main.empty() ? "none" : ""},
                                 {"only there", here},
                                 {"not there", main}}));
  }
  return all;
}

}  // namespace

Html BehaviourSections(const Json& report) {
  const Html sockets = Rows(
      Member(report, "sockets"), {"action", "protocol", "address", "port", "count", "process"},
      [](const Json& socket) -> Row {
        return {Text(socket, "action"),  Text(socket, "protocol"), Code(Text(socket, "address")),
                Integer(socket, "port"), Integer(socket, "count"), ProcessLink(socket)};
      });
  const Html refusals =
      Rows(Member(report, "refusals"), {"what", "process"}, [](const Json& entry) -> Row {
        return {Text(entry, "text"), ProcessLink(entry)};
      });
  return {Section("Signatures", Signatures(report)), Section("Processes", Processes(report)),
          Section("Files", Files(report)), Section("Refused", refusals),
          Section("Sockets", sockets)};
}

std::string ReportPage(const Json& report) {
  const std::string verdict = Text(report, "verdict");
  Html body = {
      Overview(report), Section("Members", Members(report)),
      Section("Members that were not run", TableOf(Member(report, "not_run"), {"path", "reason"})),
      Comparisons(report), BehaviourSections(report)};
  if (!report.contains("members")) {
    const Json& run = Member(report, "run");
    body += {NetworkSection(Member(report, "network")),
             Section("Conversations", Conversations(Member(report, "network"))),
             Section("Timeline", Timeline(report)),
             Section("Output", Pre(Shorten(Text(run, "stdout"), kMaxShownOutput))),
             Section("Error output", Pre(Shorten(Text(run, "stderr"), kMaxShownOutput)))};
  }
  body +=
      {Section("Indicators", Indicators(report)),
       Tag("p", Muted("Network traffic, and files whose source is the disk, were recorded from "
                      "outside the guest. "
                      "Processes, sockets, output and the other files rest on the guest's word."))};
  return Page(report, Text(Member(report, "sample"), "name"), body,
              Badge(verdict, VerdictTone(verdict)),
              "svg.graph text { font-family: ui-monospace, monospace } details p, details ul { "
              "margin: .3rem 0 }");
}

}  // namespace blastcell::detonate
