// The job queue, and the reports and evidence of finished jobs.
#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "jobs/record.h"
#include "server/api/jobs.h"
#include "server/api/ownership.h"

namespace blastcell::api {
namespace {

Status Submit(Services& services, Call& call) {
  const std::string earlier = Text(call.body(), "inputs_from");
  const std::string upload = Text(call.body(), "upload");
  if (!earlier.empty() && !upload.empty()) {
    return Fail(Fault::kBadInput, "give either 'upload' or 'inputs_from'");
  }
  TempFolder inputs =
      TRY(earlier.empty() ? services.uploads.Take(upload) : InputsOf(services, call, earlier));
  const Json record = TRY(SubmitJob(services, call, call.body(), std::move(inputs)));
  return call.Reply(201, BriefJobJson(record));
}

// A date stands for the whole of its day, in UTC.
Expected<std::optional<int64_t>> Bound(const Call& call, const char* name, bool is_end) {
  const std::string text(Trim(call.Query(name)));
  if (text.empty()) return std::nullopt;
  const auto time = ParseTime(text);
  if (!time) {
    return Fail(Fault::kBadInput, name,
                " takes a date such as 2031-04-05 or 2031-04-05T06:07Z, not '",
                Printable(text.substr(0, 100)), "'");
  }
  const bool is_day = text.find(':') == std::string::npos;
  return *time + (!is_end ? 0 : is_day ? Millis(24h).count() : 1);
}

Status List(Services& services, Call& call) {
  jobs::Filter filter{.kind = call.Query("kind"),
                      .state = call.Query("state"),
                      .verdict = call.Query("verdict"),
                      .text = std::string(Trim(call.Query("q"))),
                      .limit = call.QueryInteger("limit", 100),
                      .offset = call.QueryInteger("offset", 0)};
  filter.since = TRY(Bound(call, "since", /*is_end=*/false));
  filter.until = TRY(Bound(call, "until", /*is_end=*/true));
  for (const auto& [name, pair] : call.query()) {
    if (name == "meta") filter.meta.push_back(pair);
  }
  const store::Query page{.newest_first = true, .limit = filter.limit, .offset = filter.offset};
  Json found = Json::array();
  for (Json& record :
       TRY(filter.MatchesAll() ? services.jobs.List(page) : services.jobs.Search(filter))) {
    found.push_back(BriefJobJson(std::move(record)));
  }
  return call.Reply(200, found);
}

Status Show(Services& services, Call& call) {
  Json record = TRY(services.jobs.Describe(call.Param("id")));
  return call.Reply(200, JobJson(std::move(record), call.caller()));
}

Status Ask(Services& services, Call& call, model::Request request) {
  const std::string& id = call.Param("id");
  const Json record = TRY(services.jobs.Describe(id));
  TRY(RequireOwner(call, jobs::OwnerOf(record), "job " + id));
  return services.jobs.Ask(id, request);
}

Status CancelGroup(Services& services, Call& call) {
  const Caller& caller = call.caller();
  const std::string group = Text(call.body(), "group");
  call.Note(group);
  const size_t count =
      TRY(services.jobs.CancelGroup(group, caller.role == Role::kAdmin ? "" : caller.name));
  return call.Reply(200, {{"cancelled", count}});
}

Status Events(Services& services, Call& call) {
  const std::string& id = call.Param("id");
  TRY(services.jobs.Describe(id));
  TRY(call.BeginEvents());
  for (uint64_t from = 0; !call.Abandoned();) {
    const jobs::News news = TRY(services.jobs.Watch(id, from, After(1s)));
    for (const std::string& line : news.lines) TRY(call.Send("progress", {{"line", line}}));
    if (news.ended) return call.Send("end", BriefJobJson(TRY(services.jobs.Describe(id))));
  }
  return Fail(Fault::kConflict, "the caller hung up");
}

Status Remove(Services& services, Call& call) { return services.jobs.Remove(call.Param("id")); }

Status ListFiles(Services& services, Call& call) {
  Json files = Json::array();
  for (const jobs::EvidenceFile& file : TRY(services.jobs.Evidence(call.Param("id")))) {
    if (call.caller().role < Role::kSubmit && !IsReportFile(file.name)) continue;
    files.push_back({{"name", ValidUtf8(file.name)},
                     {"escaped_name", http::Escape(file.name)},
                     {"size", file.size}});
  }
  return call.Reply(200, files);
}

Status SendFile(Services& services, Call& call, const std::string& name, const char* type) {
  const Fd file = TRY(services.jobs.OpenEvidence(call.Param("id"), name));
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream(type)));
  return {};
}

Status Report(Services& services, Call& call) {
  return SendFile(services, call, "report.json", "application/json");
}

Status File(Services& services, Call& call) {
  if (!IsReportFile(call.Query("name"))) TRY(RequireRole(call, Role::kSubmit, "raw evidence"));
  call.SetHeader("Content-Disposition", "attachment");
  return SendFile(services, call, call.Query("name"), "application/octet-stream");
}

}  // namespace

void AddJobsRoutes(Router& router) {
  router.Define("Job", R"({"required": ["id", "kind", "state"], "properties": {
    "id": "string", "kind": "string", "label": "string",
    "state": {"enum": ["queued", "running", "done", "failed", "cancelled"]},
    "waiting": "string", "progress": "string", "error": "string", "code": "string",
    "status": "string", "verdict": "string", "sha256": "string", "priority": "integer",
    "metadata": "Metadata", "options": "object", "interruptions": "integer", "log": "[string]",
    "owner": "string", "finished_early": "boolean", "reused": "boolean", "worker": "string",
    "outcomes": {"type": "object", "additionalProperties": "integer"},
    "helpers": {"type": "object", "additionalProperties": "integer"},
    "created_at": "string", "started_at": "string", "finished_at": "string"}})");
  const auto add = [&](Route route, Role role, const Handler& handler) {
    route.path = "/v1/jobs" + route.path;
    route.role = role;
    router.Add(std::move(route), handler);
  };
  const auto ask = [](model::Request request) -> Handler {
    return [request](Services& services, Call& call) { return Ask(services, call, request); };
  };
  add({.method = "POST",
       .summary = "Queue a job; it is durable once this returns",
       .body = R"({"additionalProperties": false, "required": ["kind"], "properties": {
         "kind": "string", "options": "object", "upload": "string", "inputs_from": "string",
         "label": {"type": "string", "maxLength": 1024}, "metadata": "Metadata",
         "priority": {"type": "integer", "minimum": -100, "maximum": 100},
         "reuse": "boolean", "fingerprint": {"type": "string", "maxLength": 128},
         "require_kvm": "boolean", "group": {"type": "string", "maxLength": 128},
         "group_limit": {"type": "integer", "minimum": 0, "maximum": 1000000}}})",
       .status = 201,
       .reply = "Job"},
      Role::kSubmit, Submit);
  add({.method = "GET",
       .summary = "List jobs, newest first; `q` searches names, hashes, IOCs, rules and results",
       .query = R"({"properties": {"kind": "string", "state": "string", "verdict": "string",
         "since": "string", "until": "string", "meta": "[string]", "q": "string",
         "offset": {"type": "integer", "minimum": 0},
         "limit": {"type": "integer", "minimum": 1, "maximum": 10000}}})",
       .reply = "[Job]"},
      Role::kRead, List);
  add({.method = "POST",
       .path = "/cancel",
       .summary = "Cancel the jobs of a group, but for those that another group also waits for",
       .body = R"({"additionalProperties": false, "required": ["group"], "properties": {
         "group": {"type": "string", "minLength": 1, "maxLength": 128}}})",
       .reply = R"({"properties": {"cancelled": "integer"}})"},
      Role::kSubmit, CancelGroup);
  add({.method = "GET", .path = "/{id}", .summary = "Describe a job", .reply = "Job"}, Role::kRead,
      Show);
  add({.method = "DELETE", .path = "/{id}", .summary = "Delete an ended job", .status = 204},
      Role::kAdmin, Remove);
  add({.method = "GET",
       .path = "/{id}/events",
       .summary = "`progress` events, then `end` with the job",
       .media = "text/event-stream"},
      Role::kRead, Events);
  add({.method = "POST",
       .path = "/{id}/finish",
       .summary = "Have a running job wrap up now, with a full report",
       .status = 204},
      Role::kSubmit, ask(model::Request::kFinish));
  add({.method = "POST", .path = "/{id}/cancel", .summary = "Cancel a job", .status = 204},
      Role::kSubmit, ask(model::Request::kCancel));
  add({.method = "GET", .path = "/{id}/report", .summary = "A job's report", .reply = "object"},
      Role::kRead, Report);
  add({.method = "GET",
       .path = "/{id}/files",
       .summary = "List a job's reports and evidence",
       .reply = R"({"type": "array", "items": {"properties": {"name": "string",
         "escaped_name": "string", "size": "integer"}}})"},
      Role::kRead, ListFiles);
  add({.method = "GET",
       .path = "/{id}/file",
       .summary = "One of those files, as an attachment",
       .query = R"({"required": ["name"], "properties": {"name": "string"}})",
       .media = "application/octet-stream"},
      Role::kRead, File);
}

}  // namespace blastcell::api
