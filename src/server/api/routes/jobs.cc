// The job queue, and the reports and evidence of finished jobs.
#include "server/api/jobs.h"

#include "base/text.h"
#include "server/api/ownership.h"
#include "server/client/messages/jobs.h"

namespace blastcell::api {
namespace {

Expected<model::Job> CreateJob(Services& services, Call& call, Body<JobRequest> body) {
  if (!body->inputs_from.empty() && !body->upload.empty()) {
    return Fail(Fault::kBadInput, "give either 'upload' or 'inputs_from'");
  }
  TempFolder inputs = TRY(body->inputs_from.empty() ? services.uploads.Take(body->upload)
                                                    : InputsOf(services, call, body->inputs_from));
  return SubmitJob(services, call, *body, std::move(inputs));
}

// A date stands for the whole of its day, in UTC.
Expected<std::optional<int64_t>> TimeBound(std::string_view text, const char* name, bool is_end) {
  text = Trim(text);
  if (text.empty()) return std::nullopt;
  const auto time = ParseTime(text);
  if (!time) {
    return Fail(Fault::kBadInput, name,
                " takes a date such as 2031-04-05 or 2031-04-05T06:07Z, not '",
                Printable(text.substr(0, 100)), "'");
  }
  const bool is_day = text.find(':') == std::string_view::npos;
  return *time + (!is_end ? 0 : is_day ? Millis(24h).count() : 1);
}

Expected<std::vector<model::Job>> ListJobs(Services& services, Query<JobQuery> query) {
  jobs::Filter filter{.kind = query->kind,
                      .state = query->state,
                      .verdict = query->verdict,
                      .meta = query->meta,
                      .text = std::string(Trim(query->q)),
                      .limit = query->limit,
                      .offset = query->offset};
  filter.since = TRY(TimeBound(query->since, "since", /*is_end=*/false));
  filter.until = TRY(TimeBound(query->until, "until", /*is_end=*/true));
  const store::Query page{.newest_first = true, .limit = filter.limit, .offset = filter.offset};
  std::vector<model::Job> found;
  for (const jobs::Record& record :
       TRY(filter.MatchesAll() ? services.jobs.List(page) : services.jobs.Search(filter))) {
    found.push_back(record.Brief());
  }
  return found;
}

Expected<model::Job> ShowJob(Services& services, Call& call) {
  const jobs::Record record = TRY(services.jobs.Describe(call.Param("id")));
  return AsSeenBy(call.caller(), static_cast<const model::Job&>(record), services.jobs.kinds());
}

template <model::Request kRequest>
Status AskJob(Services& services, Call& call) {
  const std::string& id = call.Param("id");
  const jobs::Record record = TRY(services.jobs.Describe(id));
  TRY(RequireOwner(call, record.owner, "job " + id));
  return services.jobs.Ask(id, kRequest);
}

Expected<Cancellation> CancelJobGroup(Services& services, Call& call, Body<CancelRequest> body) {
  const Caller& caller = call.caller();
  call.Note(body->group);
  const size_t count =
      TRY(services.jobs.CancelGroup(body->group, caller.role == Role::kAdmin ? "" : caller.name));
  return Cancellation{count};
}

Status FollowJob(Services& services, Call& call) {
  const std::string& id = call.Param("id");
  TRY(services.jobs.Describe(id));
  TRY(call.BeginEvents());
  for (uint64_t from = 0; !call.Abandoned();) {
    const jobs::News news = TRY(services.jobs.Watch(id, from, After(1s)));
    for (const model::ProgressEvent& event : news.events) {
      TRY(call.Send(kJobProgressEvent, model::ProgressMessage::Of(event)));
    }
    if (news.ended) return call.Send(kJobEndEvent, TRY(services.jobs.Describe(id)).Brief());
  }
  return HungUp();
}

Status RemoveJob(Services& services, Call& call) { return services.jobs.Remove(call.Param("id")); }

// `read` keys get only what we wrote about a run. The other files hold what a sample dropped, sent
// or had in memory.
Expected<std::vector<JobFile>> ListJobFiles(Services& services, Call& call) {
  std::vector<jobs::EvidenceFile> evidence = TRY(services.jobs.Evidence(call.Param("id")));
  if (call.caller().role < Role::kSubmit) {
    const jobs::Kind* kind = TRY(KindOfJob(services, call.Param("id")));
    std::erase_if(evidence, [&](const auto& file) { return !kind->is_report_file(file.name); });
  }
  std::vector<JobFile> files;
  files.reserve(evidence.size());
  for (const jobs::EvidenceFile& file : evidence) {
    files.push_back({ValidUtf8(file.name), http::Escape(file.name), file.size});
  }
  return files;
}

Status SendJobFile(Services& services, Call& call, Query<NameQuery> query) {
  const std::string& id = call.Param("id");
  if (call.caller().role < Role::kSubmit &&
      !TRY(KindOfJob(services, id))->is_report_file(query->name)) {
    return RequireRole(call, Role::kSubmit, "raw evidence");
  }
  const Fd file = TRY(services.jobs.OpenEvidence(id, query->name));
  TRY(Pump(SourceFrom(file.get()), call.ReplyAttachment()));
  return {};
}

Status SendJobReport(Services& services, Call& call) {
  const Fd file = TRY(services.jobs.OpenEvidence(call.Param("id"), jobs::kReportFile));
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream("application/json")));
  return {};
}

}  // namespace

void AddJobsRoutes(Router& router) {
  const auto add = [&](Route route, Role role, auto handler) {
    route.path = "/v1/jobs" + route.path;
    route.role = role;
    router.Add(std::move(route), handler);
  };
  add({.method = "POST", .summary = "Queue a job; it is durable once this returns", .status = 201},
      Role::kSubmit, CreateJob);
  add({.method = "GET",
       .summary = "List jobs, newest first; `q` searches names, hashes, IOCs, rules and results"},
      Role::kRead, ListJobs);
  add({.method = "POST",
       .path = "/cancel",
       .summary = "Cancel the jobs of a group, but for those that another group also waits for"},
      Role::kSubmit, CancelJobGroup);
  add({.method = "GET", .path = "/{id}", .summary = "Describe a job"}, Role::kRead, ShowJob);
  add({.method = "DELETE", .path = "/{id}", .summary = "Delete an ended job", .status = 204},
      Role::kAdmin, RemoveJob);
  add({.method = "GET",
       .path = "/{id}/events",
       .summary = "`progress` events, then `end` with the job",
       .media = kEventStream,
       .events = {kJobProgressEvent, kJobEndEvent}},
      Role::kRead, FollowJob);
  add({.method = "POST",
       .path = "/{id}/finish",
       .summary = "Have a running job wrap up now, with a full report",
       .status = 204},
      Role::kSubmit, AskJob<model::Request::kFinish>);
  add({.method = "POST", .path = "/{id}/cancel", .summary = "Cancel a job", .status = 204},
      Role::kSubmit, AskJob<model::Request::kCancel>);
  // The stored file is passed on as it is.
  add({.method = "GET",
       .path = "/{id}/report",
       .summary = "A job's report; `x-jobs` names its type for each kind",
       .gives_results = true,
       .reply_type = &codec::TypeOf<codec::Any>},
      Role::kRead, SendJobReport);
  add({.method = "GET", .path = "/{id}/files", .summary = "List a job's reports and evidence"},
      Role::kRead, ListJobFiles);
  add({.method = "GET",
       .path = "/{id}/file",
       .summary = "One of those files, as an attachment",
       .media = kOctetStream},
      Role::kRead, SendJobFile);
}

}  // namespace blastcell::api
