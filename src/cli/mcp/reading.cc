// The tools that find jobs and read their results.
#include <thread>

#include "base/text.h"
#include "cli/mcp/protocol.h"
#include "cli/mcp/tools.h"
#include "jobs/detonate/output/summary.h"
#include "jobs/firmware/output/summary.h"
#include "jobs/triage/options.h"
#include "jobs/triage/output/present.h"
#include "server/client/messages/jobs.h"

namespace blastcell::cli::mcp {
namespace {

constexpr int64_t kMaxWaitSeconds = 45;  // Clients give up on a call after a minute.
constexpr int64_t kMaxFound = 50;
// Each byte may be spelled out in four.
constexpr int64_t kPieceBytes = kMaxUntrustedBytes / 4;

struct JobArguments {
  std::string job;
  int64_t wait = kMaxWaitSeconds;

  static void Annotate(codec::Notes<JobArguments>& notes) {
    notes(&JobArguments::wait).Defaulted().Range(0, kMaxWaitSeconds).About("Seconds, for its end.");
  }
};
BOOST_DESCRIBE_STRUCT(JobArguments, (), (job, wait))

struct SearchArguments {
  std::string text;

  static void Annotate(codec::Notes<SearchArguments>& notes) {
    notes(&SearchArguments::text)
        .Defaulted()
        .About("Words, such as a name, hash, domain or verdict.");
  }
};
BOOST_DESCRIBE_STRUCT(SearchArguments, (), (text))

struct EvidenceArguments {
  std::string job;
  std::optional<std::string> name;
  int64_t offset = 0;

  static void Annotate(codec::Notes<EvidenceArguments>& notes) {
    notes(&EvidenceArguments::name).About("Without it, the files are listed.");
    notes(&EvidenceArguments::offset).Defaulted().AtLeast(0);
  }
};
BOOST_DESCRIBE_STRUCT(EvidenceArguments, (), (job, name, offset))

std::string PathOfJob(const std::string& id) { return "/v1/jobs/" + http::Escape(id); }

std::string FactsOf(const model::Job& job) {
  std::string facts = Cat(job.id, ": ", job.kind, ", ", codec::WordFor(job.state));
  if (job.status) facts += ", report " + codec::WordFor(*job.status);
  if (job.verdict) facts += ", verdict " + *job.verdict;
  if (job.review && job.review->verdict)
    facts += ", analyst's verdict " + job.FinalVerdict().value_or("");
  if (!job.outcomes) return facts;
  for (const auto& [word, count] : *job.outcomes) facts += Cat(", ", count, ' ', word);
  return facts;
}

Expected<std::string> SummaryOf(client::Client& api, const model::Job& job) {
  const std::string path = PathOfJob(job.id) + "/report";
  if (job.kind == detonate::kJobName)
    return detonate::Summary(TRY(api.Get<detonate::Report>(path)));
  if (job.kind == firmware::kJobName)
    return firmware::Summary(TRY(api.Get<firmware::Report>(path)));
  if (job.kind == triage::kJobName)
    return triage::TerminalSummary(TRY(api.Get<triage::Report>(path)));
  return "";
}

Expected<Result> GetJob(Session& session, const JobArguments& given) {
  client::Client& api = *TRY(session.Api());
  for (const Deadline deadline = After(std::chrono::seconds(given.wait));;
       std::this_thread::sleep_for(250ms)) {
    const auto job = TRY(api.Get<model::Job>(PathOfJob(given.job)));
    if (job.state == model::JobState::kDone) return Result{FactsOf(job), TRY(SummaryOf(api, job))};
    if (job.ended()) return Result{FactsOf(job), job.error.value_or("")};
    if (Now() >= deadline) {
      return Result{FactsOf(job) + ". Call get_job again.",
                    job.waiting.value_or(job.progress.value_or(""))};
    }
  }
}

Expected<Result> SearchJobs(Session& session, const SearchArguments& given) {
  const api::JobQuery query{.q = given.text, .limit = kMaxFound};
  const auto jobs =
      TRY(TRY(session.Api())->Get<std::vector<model::Job>>(client::WithQuery("/v1/jobs", query)));
  Result result{Cat(jobs.size(), " jobs, the newest first. At most ", kMaxFound, " are listed.")};
  for (const model::Job& job : jobs) {
    result.facts += Cat('\n', FactsOf(job), ", submitted ", job.created_at);
    result.untrusted += Cat(job.id, ": ", Printable(job.label), '\n');
  }
  return result;
}

Expected<Result> ReadEvidence(Session& session, const EvidenceArguments& given) {
  client::Client& api = *TRY(session.Api());
  Result result;
  if (!given.name) {
    const auto files = TRY(api.Get<std::vector<api::JobFile>>(PathOfJob(given.job) + "/files"));
    result.facts = Cat(files.size(), " files, with their sizes in bytes.");
    for (const api::JobFile& file : files) {
      result.untrusted += Cat(file.size, ' ', Printable(file.name), '\n');
    }
    return result;
  }
  const api::JobFileQuery query{{*given.name}, given.offset, kPieceBytes};
  TRY(api.Download(client::WithQuery(PathOfJob(given.job) + "/file", query),
                   [&](std::string_view bytes) {
                     result.untrusted += bytes;
                     return Status();
                   }));
  const auto size = std::ssize(result.untrusted);
  result.facts = size < kPieceBytes
                     ? Cat("Its last ", size, " bytes.")
                     : Cat(size, " bytes. Go on at offset ", given.offset + size, ".");
  return result;
}

}  // namespace

std::vector<Tool> ReadingTools(Session& session) {
  return {
      MakeTool<JobArguments>("get_job", "Wait for a job, and give its result in brief.", true,
                             std::bind_front(GetJob, std::ref(session))),
      MakeTool<SearchArguments>("search_jobs", "Find earlier jobs by anything that they saw.", true,
                                std::bind_front(SearchJobs, std::ref(session))),
      MakeTool<EvidenceArguments>("read_evidence", "List a job's files, or read a piece of one.",
                                  true, std::bind_front(ReadEvidence, std::ref(session)))};
}

}  // namespace blastcell::cli::mcp
