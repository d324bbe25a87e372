// The job queue.
#include "server/api/jobs.h"

#include <semaphore>

#include "base/text.h"
#include "fetch/submission.h"
#include "server/api/ownership.h"
#include "server/api/server.h"
#include "server/client/messages/jobs.h"

namespace blastcell::api {
namespace {

Status FetchInputs(Services& services, Call& call, JobRequest& request, const Path& inputs) {
  constexpr int kMaxAtOnce = 4;
  static std::counting_semaphore<kMaxAtOnce> places(kMaxAtOnce);
  if (!places.try_acquire()) return Fail(Fault::kBusy, kMaxAtOnce, " fetches are under way");
  const std::unique_ptr<decltype(places), void (*)(decltype(places)*)> place(
      &places, [](auto* taken) { taken->release(); });
  const TempFolder scratch = TRY(TempFolder::Create(services.scratch));
  if (!request.package) return fetch::AddTargets(request, inputs, scratch.path());
  call.Note(*request.package);
  return fetch::AddPackage(*request.package, request, inputs, scratch.path());
}

Expected<model::Job> CreateJob(Services& services, Call& call, Body<JobRequest> body) {
  if (!body->inputs_from.empty() && !body->upload.empty()) {
    return Fail(Fault::kBadInput, "give either 'upload' or 'inputs_from'");
  }
  const bool fetches = body->package || body->fetch.value_or(false);
  if (fetches && !services.server.MayFetch(call.caller())) {
    return Forbid(call, "this server fetches packages only for admins, since it lacks --fetch");
  }
  TempFolder inputs = TRY(body->inputs_from.empty() ? services.uploads.Take(body->upload)
                                                    : InputsOf(services, call, body->inputs_from));
  JobRequest request = *body;
  if (fetches) TRY(FetchInputs(services, call, request, inputs.path()));
  return SubmitJob(services, call, request, std::move(inputs));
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

Expected<std::vector<SimilarJob>> ListSimilarJobs(Services& services, Call& call) {
  std::vector<SimilarJob> similar;
  for (const auto& [record, distance] : TRY(services.jobs.Similar(call.Param("id")))) {
    similar.push_back({record.Brief(), distance});
  }
  return similar;
}

Expected<model::Review> ReviewJob(Services& services, Call& call, Body<model::ReviewChange> body) {
  const std::string& id = call.Param("id");
  if (body->remove_note) {
    const model::Review before = TRY(services.jobs.Describe(id)).review.value_or(model::Review());
    const auto notes = before.notes.value_or(std::vector<model::ReviewNote>());
    const auto note = std::ranges::find(notes, *body->remove_note, &model::ReviewNote::id);
    if (note == notes.end()) return Fail(Fault::kNotFound, "job ", id, " has no such note");
    TRY(RequireOwner(call, note->by, "the note"));
  }
  call.Note(codec::Encode(*body));  // So that the audit log has what a later change replaces.
  return TRY(services.jobs.Review(id, *body, call.caller().name)).review.value_or(model::Review());
}

Status RemoveJob(Services& services, Call& call) { return services.jobs.Remove(call.Param("id")); }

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
  add({.method = "GET",
       .path = "/{id}/similar",
       .summary = "Up to 50 jobs whose samples are like this job's, the nearest first",
       .gives_results = true},
      Role::kRead, ListSimilarJobs);
  add({.method = "POST",
       .path = "/{id}/review",
       .summary = "Add to an ended job an analyst's verdict, tags or a note, or remove them"},
      Role::kSubmit, ReviewJob);
}

}  // namespace blastcell::api
