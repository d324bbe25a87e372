#include "server/api/jobs.h"

#include "server/api/ownership.h"

namespace blastcell::api {

Expected<model::Job> SubmitJob(Services& services, Call& call, const model::Submission& submission,
                               TempFolder inputs) {
  const jobs::Kind* kind = TRY(jobs::FindKind(services.jobs.kinds(), submission.kind));
  if (kind->needs_admin) TRY(RequireRole(call, Role::kAdmin, Cat("a ", kind->name, " job")));
  const jobs::Record job =
      TRY(services.jobs.Submit(submission, call.caller().name, std::move(inputs)));
  call.Note(Cat(job.id, " ", job.kind, " ", job.label));
  return job.Brief();
}

Expected<TempFolder> InputsOf(Services& services, Call& call, const std::string& job) {
  const jobs::Record record = TRY(services.jobs.Describe(job));
  const jobs::Kind* kind = TRY(jobs::FindKind(services.jobs.kinds(), record.kind));
  if (kind->needs_admin) {
    TRY(RequireRole(call, Role::kAdmin, Cat("using a ", kind->name, " job's files")));
  }
  if (codec::Any options = record.StoredOptions(); kind->erase_secrets(options)) {
    TRY(RequireOwner(call, record.owner, Cat("job ", job, " has passwords, and")));
  }
  return services.jobs.CopyInputs(job);
}

Expected<const jobs::Kind*> KindOfJob(Services& services, const std::string& job) {
  const jobs::Record record = TRY(services.jobs.Describe(job));
  return jobs::FindKind(services.jobs.kinds(), record.kind);
}

model::Job AsSeenBy(const Caller& caller, model::Job job, const jobs::Kinds& kinds) {
  if (Owns(caller, job.owner) || !job.options) return job;
  if (const auto kind = jobs::FindKind(kinds, job.kind)) {
    (*kind)->erase_secrets(*job.options);
  } else {
    job.options.reset();  // Only a later release can tell which are secret.
  }
  return job;
}

}  // namespace blastcell::api
