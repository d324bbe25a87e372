#pragma once
#include "jobs/job.h"
#include "jobs/triage/options.h"
#include "jobs/triage/report.h"

// A sweep tests the versions of one triage file: all of them, or by bisection.
namespace blastcell::triage {

Status CheckSweep(const Options& options, const Path& inputs);
Expected<Report> RunSweep(const Options& options, jobs::Context& context);
Status AssistSweep(const Options& options, jobs::Context& context, const std::string& brief,
                   const jobs::TaskLoop& task_loop);

}  // namespace blastcell::triage
