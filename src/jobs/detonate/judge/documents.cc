#include "jobs/detonate/judge/documents.h"

#include <re2/re2.h>

#include "base/text.h"
#include "jobs/detonate/judge/iocs.h"
#include "report/terminal.h"

namespace blastcell::detonate {
namespace {

constexpr char kReadIt[] = "read `documents` in the report";

// Empty for a macro that LibreOffice runs as it was meant to.
std::string WhyScriptIsNotRun(const Document& document, const DocumentScript& script) {
  if (script.needs_windows) return "it needs Windows";
  if (document.type != SampleType::kOffice) return "the lab has no browser or PDF reader";
  if (script.language == "vba")
    return "it needs Microsoft Office, and LibreOffice runs VBA only in part";
  return script.language == "basic" ? "" : "the lab starts only Basic macros";
}

void AddActiveParts(const Document& document, bool with_links, Draft& draft) {
  for (const DocumentScript& script : document.scripts) {
    const std::string why = WhyScriptIsNotRun(document, script);
    const char* kind = document.type == SampleType::kOffice ? "the macro \"" : "the script \"";
    if (!why.empty())
      draft.LeaveOut({Cat(kind, script.name, "\" of ", document.path), why}, kReadIt);
  }
  for (const std::string& action : document.actions) {
    if (HasMacrosToRun(document) && action.starts_with("calls ")) continue;
    draft.LeaveOut({"a part of " + document.path, "it " + action}, kReadIt);
  }
  if (with_links && !document.links.empty()) {
    draft.LeaveOut({Cat("what ", document.path, " links to"),
                    Cat("the lab follows no link, and it has ", document.links.size())},
                   "to detonate what a link leads to, give its URL with --allow HOST:PORT");
  }
  if (document.left_out > 0) {
    draft.report.MarkIncomplete(Cat(document.left_out, " headers, links, scripts or files of ",
                                    document.path, " are not listed"));
  }
}

void AddSenders(const Document& mail, std::vector<Ioc>& iocs) {
  static const RE2 kAddress(R"(([A-Za-z0-9._%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})>?\s*$)");
  for (const MailHeader& header : mail.headers) {
    const std::string name = Lower(header.name);
    std::string address;
    if ((name == "from" || name == "reply-to") &&
        RE2::PartialMatch(header.value, kAddress, &address) &&
        std::ranges::count(iocs, address, &Ioc::value) == 0) {
      // A sender is easily forged, so it is not worth an alert.
      iocs.push_back({IocType::kEmail, address, Cat(header.name, " of ", mail.path), false});
    }
  }
}

}  // namespace

bool HasMacrosToRun(const Document& document) {
  return document.type == SampleType::kOffice &&
         std::ranges::any_of(document.scripts, [](const DocumentScript& script) {
           return !script.needs_windows && (script.language == "basic" || script.language == "vba");
         });
}

void AddDocuments(std::vector<Document> documents, bool links_are_the_point, Draft& draft) {
  if (documents.empty()) return;
  Report& report = draft.report;
  for (const Document& document : documents) {
    AddActiveParts(document, links_are_the_point, draft);
    AddSenders(document, report.iocs);
    AddLinks(report.iocs, document.links, "link in " + document.path, links_are_the_point);
    if (!report.static_) continue;
    for (const std::string& link : document.links) {
      if (std::ranges::count(report.static_->urls, link) == 0) report.static_->urls.push_back(link);
    }
  }
  report.documents = std::move(documents);
}

}  // namespace blastcell::detonate
