#include "base/text.h"
#include "cli/flags.h"
#include "cli/follow.h"
#include "cli/listing.h"
#include "report/terminal.h"
#include "server/client/messages/jobs.h"
#include "server/client/out_folder.h"

namespace blastcell::cli {
namespace {

std::string StatusWord(const model::Job& job) {
  return job.status ? codec::WordFor(*job.status) : "";
}

// The one thing most worth knowing about a job in its present state.
std::string Remark(const model::Job& job) {
  if (job.review && job.review->verdict) {
    return Cat(job.FinalVerdict().value_or(""), " (by ", job.review->verdict->by,
               "; ours: ", job.verdict.value_or(""), ")");
  }
  for (const auto& text : {job.waiting, job.progress, job.error, job.verdict}) {
    if (text) return *text;
  }
  std::vector<std::string> counts;
  if (job.outcomes) {
    for (const auto& [word, count] : *job.outcomes) counts.push_back(Cat(count, " ", word));
  }
  return StatusWord(job) + (counts.empty() ? "" : ": " + Join(counts, ", "));
}

Row JobRow(const model::Job& job) {
  return {job.id,    job.kind,   codec::WordFor(job.state), ShortTime(job.created_at),
          job.label, Remark(job)};
}

void AddJobList(Command& command) {
  auto& query = command.Keep<api::JobQuery>();
  command.Option("--state", query.state, "Only those in this state")
      .OneOf({"queued", "running", "done", "failed", "cancelled"});
  command.Option("--kind", query.kind, "Only those of this kind")
      .OneOf({"detonation", "triage", "firmware", "replay", "template"});
  command.Option("--verdict", query.verdict, "Only those with this verdict")
      .OneOf({"malicious", "suspicious", "no_findings", "inconclusive", "benign"});
  command.Option("--since", query.since, "Only those submitted on this day (UTC) or later")
      .Shown("DATE");
  command.Option("--until", query.until, "Only those submitted on this day or earlier")
      .Shown("DATE");
  command
      .Option("--search", query.q,
              "Only those with this name, hash, IOC, rule, technique or result")
      .Shown("TEXT");
  command.Option("--meta", query.meta, "Only those with this metadata; repeatable").Shown("K=V");
  command.Option("--limit", query.limit, "At most so many (default: 100)")
      .Shown("N")
      .Range(1, 10'000);
  command.Run([&query](Session& session) {
    return PrintList(session, client::WithQuery("/v1/jobs", query),
                     {"ID", "KIND", "STATE", "CREATED", "LABEL", "RESULT"}, JobRow);
  });
}

struct ShowFlags {
  std::string id;
  std::string out;
  bool wait = false;
};

struct JobWithReport : model::Job {
  std::optional<codec::Any> report;
};
BOOST_DESCRIBE_STRUCT(JobWithReport, (model::Job), (report))

std::vector<Row> ReviewRows(const model::Review& review) {
  const auto with_author = [](const std::string& text, const model::Authorship& author) {
    return Cat(text, " (", author.by, ", ", ShortTime(author.at), ")");
  };
  std::vector<Row> rows;
  if (const auto& given = review.verdict) {
    rows.push_back({"analyst", with_author(codec::WordFor(given->verdict), *given)});
  }
  for (const model::ReviewTag& tag : review.tags)
    rows.push_back({"tag", with_author(tag.name, tag)});
  if (!review.notes) return rows;
  for (const model::ReviewNote& note : *review.notes) {
    rows.push_back({note.id, with_author(note.text, note)});
  }
  return rows;
}

void PrintJob(const model::Job& job) {
  std::vector<Row> rows;
  using model::Job;
  for (const codec::Field& field :
       codec::FieldsOf(job, &Job::id, &Job::kind, &Job::label, &Job::owner, &Job::state,
                       &Job::waiting, &Job::progress, &Job::error, &Job::status, &Job::verdict,
                       &Job::sha256, &Job::created_at, &Job::started_at, &Job::finished_at)) {
    const std::string text = codec::IsNull(field.view) ? "" : report::Plain(field.view);
    if (!text.empty()) rows.push_back({std::string(field.name), text});
  }
  if (!job.metadata.empty()) rows.push_back({"metadata", FormatPairs(job.metadata)});
  if (job.review) std::ranges::move(ReviewRows(*job.review), std::back_inserter(rows));
  PrintTable(rows);
}

Expected<int> ShowJob(Session& session, const ShowFlags& flags) {
  if (!flags.out.empty()) TRY(client::PrepareOut(flags.out));
  client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
  const std::string path = "/v1/jobs/" + http::Escape(flags.id);
  auto job = TRY(api.Get<JobWithReport>(path));
  if (flags.wait) {
    // An earlier report there would pass for this job's, should the wait end badly.
    if (!flags.out.empty()) TRY(client::ClearOut(flags.out));
    TRY(FollowJob(api, flags.id, [](const model::ProgressEvent& event) { Say(event.Line()); }));
    job = TRY(api.Get<JobWithReport>(path));
  }
  if (!flags.out.empty()) TRY(client::DownloadEvidence(api, job.id, flags.out));
  if (session.json() && job.state == model::JobState::kDone) {
    job.report = TRY(api.Get<codec::Any>(path + "/report"));
  }
  session.json() ? PrintJson(job) : PrintJob(job);
  if (!flags.wait) return kExitOk;
  TRY(CheckDone(job));
  return job.status == model::Completeness::kFailed ? kExitLabFailed : kExitOk;
}

struct ReviewFlags {
  std::string id;
  std::string verdict;
  std::string note;
  std::string remove_note;
  model::ReviewChange change;
};

Expected<int> ReviewJob(Session& session, const ReviewFlags& flags) {
  model::ReviewChange change = flags.change;
  change.verdict = codec::FromWord<model::AnalystVerdict>(Lower(flags.verdict));
  change.remove_verdict = Lower(flags.verdict) == "none";
  if (!flags.note.empty()) change.note = flags.note;
  if (!flags.remove_note.empty()) change.remove_note = flags.remove_note;
  client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
  const auto review =
      TRY(api.Post<model::Review>(Cat("/v1/jobs/", http::Escape(flags.id), "/review"), change));
  session.json() ? PrintJson(review) : PrintTable(ReviewRows(review));
  return kExitOk;
}

void AddJobReview(Command& command) {
  auto& flags = command.Keep<ReviewFlags>();
  command.Option("ID", flags.id, "The job").Required();
  command.Option("--verdict", flags.verdict, "Yours, which the exports then follow")
      .OneOf({"malicious", "suspicious", "benign", "none"});
  command.Option("--tag", flags.change.tags, "Add this tag; repeatable").Shown("TAG");
  command.Option("--untag", flags.change.remove_tags, "Remove this tag; repeatable").Shown("TAG");
  command.Option("--note", flags.note, "Add this note").Shown("TEXT");
  command.Option("--remove-note", flags.remove_note, "Remove this note").Shown("ID");
  command.Run([&flags](Session& session) { return ReviewJob(session, flags); });
}

Row SimilarRow(const api::SimilarJob& job) {
  return {Cat(job.distance), job.id, ShortTime(job.created_at), job.label, Remark(job)};
}

void AddJobSimilar(Command& command) {
  auto& id = command.Keep<std::string>();
  command.Option("ID", id, "A detonation").Required();
  command.Run([&id](Session& session) {
    return PrintList(session, Cat("/v1/jobs/", http::Escape(id), "/similar"),
                     {"DISTANCE", "ID", "CREATED", "LABEL", "RESULT"}, SimilarRow);
  });
}

}  // namespace

void AddJobCommand(Command& root) {
  Command& group = root.Add("job", "Watch and steer queued, running and past jobs");
  AddJobList(group.Add("ls", "List them, newest first"));

  Command& show = group.Add("show", "Describe one; with --json, its report too");
  auto& flags = show.Keep<ShowFlags>();
  show.Option("ID", flags.id, "The job").Required();
  show.Option("--wait", flags.wait, "Follow its progress until it ends");
  show.Option("--out", flags.out, "Write its reports and evidence here").Shown("DIR");
  show.Run([&flags](Session& session) { return ShowJob(session, flags); });

  AddJobReview(group.Add("review", "Give an ended one your own verdict, tags or a note"));
  AddJobSimilar(group.Add("similar", "List those whose samples are like this one's"));
  AddForEach(group, "finish", "End them now, with a full report", "POST", "/v1/jobs", "/finish");
  AddForEach(group, "cancel", "End them without a report", "POST", "/v1/jobs", "/cancel");
  AddForEach(group, "rm", "Delete ended ones, with their evidence", "DELETE", "/v1/jobs");
}

}  // namespace blastcell::cli
