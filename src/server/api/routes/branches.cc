// Branching a detonation while it runs.
#include "base/hash.h"
#include "jobs/detonate/report.h"
#include "jobs/detonate/settings.h"
#include "jobs/stored_options.h"
#include "server/api/ownership.h"

namespace blastcell::api {
namespace {

// It must fit beside the branches that the job has, and those that it was asked for.
Status CheckBranch(const jobs::Record& job, const detonate::BranchOptions& wanted) {
  if (job.kind != detonate::kJobName) return Fail(Fault::kBadInput, "only a detonation branches");
  auto options = TRY(jobs::ReadStoredOptions<detonate::Options>(job.StoredOptions()));
  auto& branches = options.branches ? *options.branches : options.branches.emplace();
  for (const auto& request : job.branch_requests.value_or(std::vector<jobs::BranchRequest>())) {
    branches.push_back(TRY(codec::Decode<detonate::BranchOptions>(request.options.json, "branch")));
  }
  branches.push_back(wanted);
  TRY(detonate::Settings::From(options));
  return {};
}

Status BranchJob(Services& services, Call& call, Body<detonate::BranchOptions> body) {
  const std::string& id = call.Param("id");
  TRY(RequireOwner(call, TRY(services.jobs.Describe(id)).owner, "job " + id));
  const codec::Any options = codec::AsAny(*body);
  call.Note(options.json);
  return services.jobs.AskForBranch(
      id, {NewId("branch"), call.caller().name, options},
      [&](const jobs::Record& job) { return CheckBranch(job, *body); });
}

}  // namespace

void AddBranchesRoutes(Router& router) {
  router.Add({.method = "POST",
              .path = "/v1/jobs/{id}/branch",
              .role = Role::kSubmit,
              .summary = "Fork a running detonation's guest, and run the copy beside it",
              .status = 204},
             BranchJob);
}

}  // namespace blastcell::api
