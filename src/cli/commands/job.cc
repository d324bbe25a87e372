#include "base/text.h"
#include "cli/jobs.h"
#include "cli/listing.h"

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
    std::string search;
    std::vector<std::string> meta;
    int64_t limit = 100;
  };
  auto& flags = command.Keep<Flags>();
  command.Option("--state", flags.state, "Only those in this state")
      .OneOf({"queued", "running", "done", "failed", "cancelled"});
  command.Option("--search", flags.search, "Only those with this name, hash, result or IOC")
      .Shown("TEXT");
  command.Option("--meta", flags.meta, "Only those with this metadata; repeatable").Shown("K=V");
  command.Option("--limit", flags.limit, "At most so many (default: 100)")
      .Shown("N")
      .Range(1, 10'000);
  command.Run([&flags](Session& session) {
    http::Query query = MetaQuery(flags.meta);
    query.insert(query.end(), {{"limit", Cat(flags.limit)}, {"q", flags.search}});
    if (!flags.state.empty()) query.emplace_back("state", flags.state);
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
  if (!flags.out.empty()) TRY(PrepareOut(flags.out));
  client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
  const std::string path = "/v1/jobs/" + http::Escape(flags.id);
  if (flags.wait) TRY(FollowJob(api, flags.id, Say));
  Json job = TRY(api.Get(path));
  if (!flags.out.empty()) TRY(DownloadEvidence(api, Text(job, "id"), flags.out));
  if (session.json()) {
    if (Text(job, "state") == "done") job["report"] = TRY(api.Get(path + "/report"));
    PrintJson(job);
  } else {
    std::vector<Row> rows;
    for (const char* name :
         {"id", "kind", "label", "state", "waiting", "progress", "error", "status", "verdict",
          "sha256", "created_at", "started_at", "finished_at"}) {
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
