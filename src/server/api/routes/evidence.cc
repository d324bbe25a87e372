// The reports and evidence of jobs that are done.
#include <unistd.h>

#include "base/text.h"
#include "server/api/jobs.h"
#include "server/api/ownership.h"
#include "server/client/messages/jobs.h"

namespace blastcell::api {
namespace {

// These stand in for the stored files of the same names.
Expected<jobs::Exports> ReviewedExports(Services& services, const std::string& id) {
  const jobs::Record job = TRY(services.jobs.Describe(id));
  if (!job.review || !job.verdict) return jobs::Exports();
  return TRY(services.jobs.ReadReport(job))->ReviewedExports(*job.review);
}

// `read` keys get only what we wrote about a run. The other files hold what a sample dropped, sent
// or had in memory.
Expected<std::vector<JobFile>> ListJobFiles(Services& services, Call& call) {
  std::vector<jobs::EvidenceFile> evidence = TRY(services.jobs.Evidence(call.Param("id")));
  if (call.caller().role < Role::kSubmit) {
    const jobs::Kind* kind = TRY(KindOfJob(services, call.Param("id")));
    std::erase_if(evidence, [&](const auto& file) { return !kind->is_report_file(file.name); });
  }
  const jobs::Exports reviewed = TRY(ReviewedExports(services, call.Param("id")));
  std::vector<JobFile> files;
  files.reserve(evidence.size());
  for (const jobs::EvidenceFile& file : evidence) {
    const auto other = reviewed.find(file.name);
    files.push_back({ValidUtf8(file.name), http::Escape(file.name),
                     other != reviewed.end() ? other->second.size() : file.size});
  }
  return files;
}

Status SendJobFile(Services& services, Call& call, Query<JobFileQuery> query) {
  const std::string& id = call.Param("id");
  const bool is_ours = TRY(KindOfJob(services, id))->is_report_file(query->name);
  if (!is_ours) TRY(RequireRole(call, Role::kSubmit, "raw evidence"));
  Fd file = TRY(services.jobs.OpenEvidence(id, query->name));
  if (is_ours) {
    const jobs::Exports reviewed = TRY(ReviewedExports(services, id));
    if (reviewed.contains(query->name)) file = TRY(MemoryFile(reviewed.at(query->name)));
  }
  if (lseek(file.get(), query->offset, SEEK_SET) < 0) {
    return Fail(Fault::kBadInput, "no file is as long as that offset");
  }
  size_t left = query->length.value_or(INT64_MAX);
  const Source part = [&](std::span<char> into) -> Expected<size_t> {
    if (left == 0) return 0;
    const size_t count = TRY(ReadSome(file.get(), into.first(std::min(into.size(), left))));
    left -= count;
    return count;
  };
  TRY(Pump(part, call.ReplyAttachment()));
  return {};
}

Status SendJobReport(Services& services, Call& call) {
  const Fd file = TRY(services.jobs.OpenEvidence(call.Param("id"), jobs::kReportFile));
  TRY(Pump(SourceFrom(file.get()), call.ReplyStream("application/json")));
  return {};
}

}  // namespace

void AddEvidenceRoutes(Router& router) {
  // The stored file is passed on as it is.
  router.Add({.method = "GET",
              .path = "/v1/jobs/{id}/report",
              .role = Role::kRead,
              .summary = "A job's report; `x-jobs` names its type for each kind",
              .gives_results = true,
              .reply_type = &codec::TypeOf<codec::Any>},
             SendJobReport);
  router.Add({.method = "GET",
              .path = "/v1/jobs/{id}/files",
              .role = Role::kRead,
              .summary = "List a job's reports and evidence"},
             ListJobFiles);
  router.Add({.method = "GET",
              .path = "/v1/jobs/{id}/file",
              .role = Role::kRead,
              .summary = "One of those files or a part of it, as an attachment",
              .media = kOctetStream},
             SendJobFile);
}

}  // namespace blastcell::api
