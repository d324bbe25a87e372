#include "jobs/replay/replay.h"

#include "server/api/jobs.h"

namespace blastcell::api {
namespace {

Expected<model::Job> ReplayJob(Services& services, Call& call) {
  const std::string& id = call.Param("id");
  const jobs::Record job = TRY(services.jobs.Describe(id));
  const Fd file = TRY(services.jobs.OpenEvidence(id, jobs::kReportFile));
  const std::string report = TRY(ReadToEnd(file.get(), 256 << 20));
  const replay::Options options = TRY(replay::OptionsFor(services.jobs.kinds(), job, report));
  const model::Submission submission{.kind = replay::kName,
                                     .options = codec::AsAny(options),
                                     .label = job.label,
                                     .require_kvm = job.require_kvm.value_or(false)};
  TempFolder inputs = TRY(InputsOf(services, call, id));
  return SubmitJob(services, call, submission, std::move(inputs));
}

}  // namespace

void AddReplayRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/jobs/{id}/replay",
              .role = Role::kSubmit,
              .summary = "Run a finished job again on its recorded generations",
              .status = 201},
             ReplayJob);
}

}  // namespace blastcell::api
