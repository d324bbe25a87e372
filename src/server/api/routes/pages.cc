// A job's report as a page for browsers.
#include "base/json.h"
#include "base/text.h"
#include "report/html.h"
#include "server/api/server.h"
#include "server/api/services.h"
#include "server/api/tickets.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxPageBytes = 256 << 20;

// Elsewhere, a guest may have chosen a file's name and content.
bool IsOurPage(std::string_view name) {
  const bool of_part = name.starts_with("members/") || name.starts_with("branches/");
  return name == "report.html" || (of_part && name.ends_with("/report.html"));
}

// Links to other pages lead into the console, so that they hold no secret and do not expire.
// Evidence gets no link.
std::string LinkToConsole(std::string_view page, const std::string& job, const Path& name) {
  constexpr std::string_view kConsole = "../../../#/jobs/";
  const std::string linked = report::Relink(page, [&](std::string_view file) {
    const std::string next = name.parent_path() / file;
    return IsOurPage(next) ? Cat(kConsole, http::Escape(job), "/", http::Escape(next)) : "";
  });
  return ReplaceAll(linked, Cat("<a href=\"", kConsole),
                    Cat("<a target=\"_top\" href=\"", kConsole));
}

Status Page(Services& services, Call& call) {
  const std::string name = call.Query("name", "report.html");
  if (!IsOurPage(name)) return Fail(Fault::kBadInput, "only a report's page is shown; use `file`");
  const Fd file = TRY(services.jobs.OpenEvidence(call.Param("id"), name));
  const bool for_browser = !call.Query("ticket").empty() || !call.Query("access_token").empty();
  // No script runs in it, and it has an origin of its own.
  call.SetHeader("Content-Security-Policy",
                 Cat("default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
                     "frame-ancestors 'self'; sandbox",
                     for_browser ? " allow-top-navigation-by-user-activation" : ""));
  constexpr char kType[] = "text/html; charset=utf-8";
  if (for_browser) {
    const std::string page = TRY(ReadToEnd(file.get(), kMaxPageBytes));
    return call.ReplyBytes(200, kType, LinkToConsole(page, call.Param("id"), name));
  }
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream(kType)));
  return {};
}

Status Ticket(Services& services, Call& call) {
  if (call.caller().key_id.empty()) {
    return Fail(Fault::kBadInput, "a ticket stands for a key, and this call has none");
  }
  const std::string path = call.path().substr(0, call.path().rfind('/'));
  const std::string ticket =
      IssueTicket(services.server.keys(), call.caller().key_id, path, call.Query("name"));
  return call.Reply(200, {{"ticket", ticket}});
}

}  // namespace

void AddPagesRoutes(Router& router) {
  router.Add({.method = "GET",
              .path = "/v1/jobs/{id}/page",
              .role = Role::kRead,
              .summary = "A job's report.html, or that of a member or a branch",
              .query = R"({"properties": {"name": "string", "ticket": "string"}})",
              .takes_ticket = true,
              .media = "text/html"},
             Page);
  router.Add({.method = "GET",
              .path = "/v1/jobs/{id}/page/ticket",
              .role = Role::kRead,
              .summary = "A `ticket` that opens that one page without a key, for a minute",
              .query = R"({"properties": {"name": "string"}})",
              .reply = R"({"properties": {"ticket": "string"}})"},
             Ticket);
}

}  // namespace blastcell::api
