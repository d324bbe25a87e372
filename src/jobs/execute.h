#pragma once
#include "jobs/folder.h"
#include "jobs/job.h"
#include "jobs/kind.h"
#include "jobs/record.h"

// Runs a job once, in the same way on one host and on a cluster's worker.
namespace blastcell::jobs {

// Fails, with the reasons, unless guests get hardware isolation.
Status RequireKvm(sandbox::Lab& lab, const Progress& progress);

// What a job's record keeps of its report.
struct Completion {
  model::Completeness status = model::Completeness::kComplete;
  Digest digest;
};

// For a job whose files are in `folder`.
Assignment AssignmentIn(const Folder& folder, std::string id,
                        std::function<void(const model::ProgressEvent&)> listener,
                        std::function<Request()> request);

// Runs the job, and commits the folder's output with the report. kCancelled if it was asked to
// stop.
Expected<Completion> Execute(const Kinds& kinds, const Record& record, const Folder& folder,
                             Context& context);

// `request` is the last that the job was given.
void MarkDone(Record& record, const Completion& completion, Request request,
              const sandbox::LabSettings& settings);

// Makes a report incomplete, and takes back what it and the files in `output` conclude.
Status MarkDisturbed(AnyReport& report, const std::string& problem, const Path& output);

}  // namespace blastcell::jobs
