// The job queue, and the reports and evidence of finished jobs.
#include <algorithm>
#include <array>

#include "api/job_walk.h"
#include "api/sandboxes.h"
#include "base/json.h"
#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::api {
namespace {

Json Brief(Json record) {
  for (const char* name : {"options", "log", "log_start", "terms", "generations"}) {
    record.erase(name);
  }
  return record;
}

Status Submit(Services& services, Call& call) {
  const std::string earlier = Text(call.body(), "inputs_from");
  const std::string upload = Text(call.body(), "upload");
  if (!earlier.empty() && !upload.empty()) {
    return Fail(Fault::kBadInput, "give either 'upload' or 'inputs_from'");
  }
  TempFolder inputs =
      TRY(earlier.empty() ? services.uploads.Take(upload) : services.jobs.CopyInputs(earlier));
  const Json record = TRY(services.jobs.Submit(call.body(), std::move(inputs)));
  call.Note(Cat(Text(record, "id"), " ", Text(record, "kind"), " ", Text(record, "label")));
  return call.Reply(201, Brief(record));
}

bool Mentions(const Json& value, const std::string& words) {
  if (value.is_string()) return Lower(value.get<std::string>()).find(words) != std::string::npos;
  return value.is_structured() &&
         std::ranges::any_of(value, [&](const Json& member) { return Mentions(member, words); });
}

bool Matches(const Call& call, const Json& record) {
  for (const char* name : {"kind", "state", "verdict"}) {
    if (call.Query(name, Text(record, name)) != Text(record, name)) return false;
  }
  const std::string words = Lower(Trim(call.Query("q")));
  const std::string indicator = report::Refang(words);
  const auto mentions = [&](const char* name) {
    const Json& value = Member(record, name);
    return Mentions(value, words) || (indicator != words && Mentions(value, indicator));
  };
  if (!MatchesMetaQuery(call, record)) return false;
  return Member(record, "outcomes").contains(words) || Text(record, "status") == words ||
         std::ranges::any_of(std::array{"id", "label", "verdict", "metadata", "terms"}, mentions);
}

Status List(Services& services, Call& call) {
  const size_t limit = call.QueryInteger("limit", 100);
  int64_t to_skip = call.QueryInteger("offset", 0);
  Json found = Json::array();
  TRY(WalkJobs(services.jobs, [&](Json& record) {
    if (Matches(call, record) && to_skip-- <= 0) found.push_back(Brief(std::move(record)));
    return found.size() < limit;
  }));
  return call.Reply(200, found);
}

Status Show(Services& services, Call& call) {
  return call.Reply(200, TRY(services.jobs.Describe(call.Param("id"))));
}

Status Events(Services& services, Call& call) {
  const std::string& id = call.Param("id");
  TRY(services.jobs.Describe(id));
  TRY(call.BeginEvents());
  for (uint64_t from = 0; !call.Abandoned();) {
    const jobs::News news = TRY(services.jobs.Watch(id, from, After(1s)));
    for (const std::string& line : news.lines) TRY(call.Send("progress", {{"line", line}}));
    if (news.ended) return call.Send("end", Brief(TRY(services.jobs.Describe(id))));
  }
  return Fail(Fault::kConflict, "the caller hung up");
}

Status Remove(Services& services, Call& call) { return services.jobs.Remove(call.Param("id")); }

Status ListFiles(Services& services, Call& call) {
  Json files = Json::array();
  for (const jobs::EvidenceFile& file : TRY(services.jobs.Evidence(call.Param("id")))) {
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
  call.SetHeader("Content-Disposition", "attachment");
  return SendFile(services, call, call.Query("name"), "application/octet-stream");
}

}  // namespace

void AddJobsRoutes(Router& router, Services& services) {
  router.Define("Job", R"({"required": ["id", "kind", "state"], "properties": {
    "id": "string", "kind": "string", "label": "string",
    "state": {"enum": ["queued", "running", "done", "failed", "cancelled"]},
    "waiting": "string", "progress": "string", "error": "string", "code": "string",
    "status": "string", "verdict": "string", "sha256": "string", "priority": "integer",
    "metadata": "Metadata", "options": "object", "interruptions": "integer", "log": "[string]",
    "reused": "boolean", "worker": "string",
    "outcomes": {"type": "object", "additionalProperties": "integer"},
    "helpers": {"type": "object", "additionalProperties": "integer"},
    "created_at": "string", "started_at": "string", "finished_at": "string"}})");
  const auto add = [&](Route route, Role role, const Handler& handler) {
    route.path = "/v1/jobs" + route.path;
    route.role = role;
    router.Add(std::move(route), handler);
  };
  const auto ask = [&services](jobs::Request request) -> Handler {
    return
        [&services, request](Call& call) { return services.jobs.Ask(call.Param("id"), request); };
  };
  add({.method = "POST",
       .summary = "Queue a job; it is durable once this returns",
       .body = R"({"additionalProperties": false, "required": ["kind"], "properties": {
         "kind": "string", "options": "object", "upload": "string", "inputs_from": "string",
         "label": {"type": "string", "maxLength": 1024}, "metadata": "Metadata",
         "priority": {"type": "integer", "minimum": -100, "maximum": 100},
         "fingerprint": {"type": "string", "maxLength": 128},
         "require_kvm": "boolean", "group": {"type": "string", "maxLength": 128},
         "group_limit": {"type": "integer", "minimum": 0, "maximum": 1000000}}})",
       .status = 201,
       .reply = "Job"},
      Role::kSubmit, With(services, Submit));
  add({.method = "GET",
       .summary = "List jobs, newest first; `q` searches names, hashes, results, IOCs and metadata",
       .query = R"({"properties": {"kind": "string", "state": "string", "verdict": "string",
         "meta": "[string]", "q": "string", "offset": {"type": "integer", "minimum": 0},
         "limit": {"type": "integer", "minimum": 1, "maximum": 10000}}})",
       .reply = "[Job]"},
      Role::kRead, With(services, List));
  add({.method = "GET", .path = "/{id}", .summary = "Describe a job", .reply = "Job"}, Role::kRead,
      With(services, Show));
  add({.method = "DELETE", .path = "/{id}", .summary = "Delete an ended job", .status = 204},
      Role::kAdmin, With(services, Remove));
  add({.method = "GET",
       .path = "/{id}/events",
       .summary = "`progress` events, then `end` with the job",
       .media = "text/event-stream"},
      Role::kRead, With(services, Events));
  add({.method = "POST",
       .path = "/{id}/finish",
       .summary = "Have a running job wrap up now, with a full report",
       .status = 204},
      Role::kSubmit, ask(jobs::Request::kFinish));
  add({.method = "POST", .path = "/{id}/cancel", .summary = "Cancel a job", .status = 204},
      Role::kSubmit, ask(jobs::Request::kCancel));
  add({.method = "GET", .path = "/{id}/report", .summary = "A job's report", .reply = "object"},
      Role::kRead, With(services, Report));
  add({.method = "GET",
       .path = "/{id}/files",
       .summary = "List a job's reports and evidence",
       .reply = R"({"type": "array", "items": {"properties": {"name": "string",
         "escaped_name": "string", "size": "integer"}}})"},
      Role::kRead, With(services, ListFiles));
  add({.method = "GET",
       .path = "/{id}/file",
       .summary = "One of those files, as an attachment",
       .query = R"({"required": ["name"], "properties": {"name": "string"}})",
       .media = "application/octet-stream"},
      Role::kRead, With(services, File));
}

}  // namespace blastcell::api
