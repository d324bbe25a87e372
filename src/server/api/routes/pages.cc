// A job's report as a page for browsers.
#include "base/text.h"
#include "report/html.h"
#include "server/api/jobs.h"
#include "server/api/server.h"
#include "server/api/tickets.h"
#include "server/client/messages/jobs.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxPageBytes = 256 << 20;

// Elsewhere, a guest may have chosen a file's name and content.
bool IsOurPage(const jobs::Kind& kind, const std::string& name) {
  return Path(name).filename() == jobs::kPageFile && kind.is_report_file(name);
}

// Links lead into the console, so that they hold no secret and do not expire. Evidence opens over
// the page that links to it.
std::string LinkToConsole(const jobs::Kind& kind, std::string_view page, const std::string& job,
                          const Path& name) {
  constexpr std::string_view kConsole = "../../../#/jobs/";
  const auto address_of = [&](const std::string& shown) {
    const std::string part = shown == jobs::kPageFile ? "" : "/" + http::Escape(shown);
    return Cat(kConsole, http::Escape(job), part);
  };
  const std::string linked = report::Relink(page, [&](std::string_view file) {
    const std::string next = name.parent_path() / http::Unescape(file);
    return IsOurPage(kind, next) ? address_of(next)
                                 : Cat(address_of(name), "?file=", http::Escape(next));
  });
  return ReplaceAll(linked, Cat("<a href=\"", kConsole),
                    Cat("<a target=\"_top\" href=\"", kConsole));
}

Status ShowPage(Services& services, Call& call, Query<PageQuery> query) {
  const std::string& name = query->name;
  const jobs::Kind* kind = TRY(KindOfJob(services, call.Param("id")));
  if (!IsOurPage(*kind, name)) {
    return Fail(Fault::kBadInput, "only a report's page is shown; use `file`");
  }
  const Fd file = TRY(services.jobs.OpenEvidence(call.Param("id"), name));
  const bool for_browser = !query->ticket.empty() || !call.RawParameter("access_token").empty();
  // No script runs in it, and it has an origin of its own.
  call.SetHeader("Content-Security-Policy",
                 Cat("default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
                     "frame-ancestors 'self'; sandbox",
                     for_browser ? " allow-top-navigation-by-user-activation" : ""));
  constexpr char kType[] = "text/html; charset=utf-8";
  if (for_browser) {
    const std::string page = TRY(ReadToEnd(file.get(), kMaxPageBytes));
    return call.ReplyBytes(200, kType, LinkToConsole(*kind, page, call.Param("id"), name));
  }
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream(kType)));
  return {};
}

Expected<PageTicket> IssuePageTicket(Services& services, Call& call, Query<PageTicketQuery> query) {
  if (call.caller().key_id.empty()) {
    return Fail(Fault::kBadInput, "a ticket stands for a key, and this call has none");
  }
  const std::string path = call.path().substr(0, call.path().rfind('/'));
  return PageTicket{IssueTicket(services.server.keys(), call.caller().key_id, path, query->name)};
}

}  // namespace

void AddPagesRoutes(Router& router) {
  router.Add({.method = "GET",
              .path = "/v1/jobs/{id}/page",
              .role = Role::kRead,
              .summary = "A job's report.html, or that of a member or a branch",
              .takes_ticket = true,
              .media = "text/html",
              .gives_results = true},
             ShowPage);
  router.Add({.method = "GET",
              .path = "/v1/jobs/{id}/page/ticket",
              .role = Role::kRead,
              .summary = "A `ticket` that opens that one page without a key, for a minute"},
             IssuePageTicket);
}

}  // namespace blastcell::api
