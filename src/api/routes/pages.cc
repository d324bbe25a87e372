// A job's report as a page for browsers.
#include "api/services.h"
#include "report/html.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxPageBytes = 256 << 20;

// Elsewhere, a guest may have chosen a file's name and content.
bool IsOurPage(std::string_view name) {
  const bool of_part = name.starts_with("members/") || name.starts_with("branches/");
  return name == "report.html" || (of_part && name.ends_with("/report.html"));
}

Status Page(Services& services, Call& call) {
  const std::string name = call.Query("name", "report.html");
  if (!IsOurPage(name)) return Fail(Fault::kBadInput, "only a report's page is shown; use `file`");
  // No script runs in it, and it has an origin of its own.
  call.SetHeader("Content-Security-Policy",
                 "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
                 "frame-ancestors 'self'; sandbox");
  constexpr char kType[] = "text/html; charset=utf-8";
  const std::string key = call.Query("access_token");
  const Fd file = TRY(services.jobs.OpenEvidence(call.Param("id"), name));
  if (key.empty()) {
    TRY(Pump(SourceFrom(file.get()), call.ReplyStream(kType)));
    return {};
  }

  // For a browser. Evidence gets no link, as a download remembers its address, and so the key.
  const auto place = [&](std::string_view file) {
    const std::string next = Path(name).parent_path() / file;
    return IsOurPage(next) ? http::WithQuery("page", {{"name", next}, {"access_token", key}}) : "";
  };
  const std::string page = TRY(ReadToEnd(file.get(), kMaxPageBytes));
  return call.ReplyBytes(200, kType, report::Relink(page, place));
}

}  // namespace

void AddPagesRoutes(Router& router, Services& services) {
  router.Add({.method = "GET",
              .path = "/v1/jobs/{id}/page",
              .role = Role::kRead,
              .summary = "Its report.html, or that of a member or a branch",
              .query = R"({"properties": {"name": "string"}})",
              .media = "text/html"},
             With(services, Page));
}

}  // namespace blastcell::api
