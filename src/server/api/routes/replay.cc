#include "jobs/replay/replay.h"

#include "base/json.h"
#include "server/api/jobs.h"
#include "server/api/services.h"

namespace blastcell::api {
namespace {

Status Replay(Services& services, Call& call) {
  const std::string& id = call.Param("id");
  const Json job = TRY(services.jobs.Describe(id));
  const Fd file = TRY(services.jobs.OpenEvidence(id, "report.json"));
  const Json report = TRY(ReadToEnd(file.get(), 256 << 20).and_then(ParseJson));
  const Json options = TRY(replay::OptionsFor(job, report));
  const Json request = {{"kind", "replay"},
                        {"label", Text(job, "label")},
                        {"options", options},
                        {"require_kvm", Flag(job, "require_kvm")}};
  TempFolder inputs = TRY(InputsOf(services, call, id));
  const Json record = TRY(SubmitJob(services, call, request, std::move(inputs)));
  return call.Reply(201, BriefJobJson(record));
}

}  // namespace

void AddReplayRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/jobs/{id}/replay",
              .role = Role::kSubmit,
              .summary = "Run a finished job again on its recorded generations",
              .status = 201,
              .reply = "Job"},
             Replay);
}

}  // namespace blastcell::api
