#include "base/text.h"
#include "cli/jobs.h"
#include "cli/listing.h"
#include "server/client/out_folder.h"

namespace blastcell::cli {
namespace {

// The one thing most worth knowing about a job in its present state.
std::string Remark(const Json& job) {
  for (const char* name : {"waiting", "progress", "error", "verdict"}) {
    if (job.contains(name)) return Text(job, name);
  }
  std::vector<std::string> counts;
  for (const auto& [word, count] : Member(job, "outcomes").items()) {
    counts.push_back(Cat(Dump(count), " ", word));
  }
  return Text(job, "status") + (counts.empty() ? "" : ": " + Join(counts, ", "));
}

void AddList(Command& command) {
  struct Flags {
    std::string state;
    std::string kind;
    std::string verdict;
    std::string since;
    std::string until;
    std::string search;
    std::vector<std::string> meta;
    int64_t limit = 100;
  };
  auto& flags = command.Keep<Flags>();
  command.Option("--state", flags.state, "Only those in this state")
      .OneOf({"queued", "running", "done", "failed", "cancelled"});
  command.Option("--kind", flags.kind, "Only those of this kind")
      .OneOf({"detonation", "triage", "firmware", "replay", "template"});
  command.Option("--verdict", flags.verdict, "Only those with this verdict")
      .OneOf({"malicious", "suspicious", "no_findings", "inconclusive"});
  command.Option("--since", flags.since, "Only those submitted on this day (UTC) or later")
      .Shown("DATE");
  command.Option("--until", flags.until, "Only those submitted on this day or earlier")
      .Shown("DATE");
  command
      .Option("--search", flags.search,
              "Only those with this name, hash, IOC, rule, technique or result")
      .Shown("TEXT");
  command.Option("--meta", flags.meta, "Only those with this metadata; repeatable").Shown("K=V");
  command.Option("--limit", flags.limit, "At most so many (default: 100)")
      .Shown("N")
      .Range(1, 10'000);
  command.Run([&flags](Session& session) {
    http::Query query = MetaQuery(flags.meta);
    query.insert(query.end(), {{"limit", Cat(flags.limit)}, {"q", flags.search}});
    const http::Query filters = {{"state", flags.state},
                                 {"kind", flags.kind},
                                 {"verdict", flags.verdict},
                                 {"since", flags.since},
                                 {"until", flags.until}};
    std::ranges::copy_if(filters, std::back_inserter(query),
                         [](const auto& filter) { return !filter.second.empty(); });
    return PrintList(session, http::WithQuery("/v1/jobs", query),
                     {"ID", "KIND", "STATE", "CREATED", "LABEL", "RESULT"}, [](const Json& job) {
                       return Row{Text(job, "id"),    Text(job, "kind"),
                                  Text(job, "state"), ShortTime(job, "created_at"),
                                  Text(job, "label"), Remark(job)};
                     });
  });
}

struct ShowFlags {
  std::string id;
  std::string out;
  bool wait = false;
};

Expected<int> Show(Session& session, const ShowFlags& flags) {
  if (!flags.out.empty()) TRY(client::PrepareOut(flags.out));
  client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
  const std::string path = "/v1/jobs/" + http::Escape(flags.id);
  Json job = TRY(api.Get(path));
  if (flags.wait) {
    // An earlier report there would pass for this job's, should the wait end badly.
    if (!flags.out.empty()) TRY(client::ClearOut(flags.out));
    TRY(FollowJob(api, flags.id, Say));
    job = TRY(api.Get(path));
  }
  if (!flags.out.empty()) TRY(client::DownloadEvidence(api, Text(job, "id"), flags.out));
  if (session.json()) {
    if (Text(job, "state") == "done") job["report"] = TRY(api.Get(path + "/report"));
    PrintJson(job);
  } else {
    std::vector<Row> rows;
    for (const char* name :
         {"id", "kind", "label", "owner", "state", "waiting", "progress", "error", "status",
          "verdict", "sha256", "created_at", "started_at", "finished_at"}) {
      if (!Text(job, name).empty()) rows.push_back({name, Text(job, name)});
    }
    if (!job["metadata"].empty()) rows.push_back({"metadata", FormatPairs(job["metadata"])});
    PrintTable(rows);
  }
  if (!flags.wait) return kExitOk;
  TRY(CheckDone(job));
  return Text(job, "status") == "failed" ? kExitLabFailed : kExitOk;
}

}  // namespace

void AddJobCommand(Command& root) {
  Command& group = root.Add("job", "Watch and steer queued, running and past jobs");
  AddList(group.Add("ls", "List them, newest first"));

  Command& show = group.Add("show", "Describe one; with --json, its report too");
  auto& flags = show.Keep<ShowFlags>();
  show.Option("ID", flags.id, "The job").Required();
  show.Option("--wait", flags.wait, "Follow its progress until it ends");
  show.Option("--out", flags.out, "Write its reports and evidence here").Shown("DIR");
  show.Run([&flags](Session& session) { return Show(session, flags); });

  AddForEach(group, "finish", "End them now, with a full report", "POST", "/v1/jobs", "/finish");
  AddForEach(group, "cancel", "End them without a report", "POST", "/v1/jobs", "/cancel");
  AddForEach(group, "rm", "Delete ended ones, with their evidence", "DELETE", "/v1/jobs");
}

}  // namespace blastcell::cli
