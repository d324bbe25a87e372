#pragma once
#include <functional>
#include <string>

#include "base/json_fwd.h"
#include "engine/templates/catalog.h"
#include "jobs/worker_pool.h"
#include "model/progress.h"

namespace blastcell::jobs {

using model::Request;

// All that a running job may use. A job that the server's death cut short is run again with the
// same `inputs` and `work`, and an empty `output`.
struct Context {
  sandbox::Lab& lab;
  templates::Catalog& catalog;
  sandbox::Snapshots& snapshots;
  const sandbox::LabSettings& settings;
  std::string certificate;  // Of the fake internet's authority, in PEM.
  Path scratch;             // For unnamed files and TempFolders.
  std::string id;
  const Json& options;
  Path inputs;  // The uploaded files, under the relative names that the client gave. Read-only.
  Path work;    // For checkpoints; deleted when the job ends.
  Path output;  // Staged evidence; committed together with the report.
  Progress progress;
  std::function<Request()> request;  // Poll it.
  WorkerPool* workers = nullptr;     // In a cluster.

  void Tell(const model::ProgressEvent& event) const { progress(event.Line()); }
};

// One kind of job. src/server/api/kinds/NAME.cc makes it known to the server.
struct Kind {
  std::string name;
  // Refuses at once, with kBadInput, a job that can never run.
  std::function<Status(const Json& options, const Path& inputs)> check;
  // Returns the report, which the runner stores as report.json. A failure of the lab belongs in
  // the report's `status` and `problems` whenever there is evidence to keep.
  std::function<Expected<Json>(Context& context)> run;
  // The self-contained report.html. May be empty.
  std::function<std::string(const Json& report)> html;
  // Helps a job that runs on another worker, and has the same options and inputs. May be empty.
  std::function<Status(Context& context, const std::string& brief, const TaskLoop& task_loop)>
      assist;
  // For a report without a verdict: a word for each version, finding or case. May be empty.
  std::function<std::vector<std::string>(const Json& report)> outcomes;
  // Takes back what a report and the files in `output` conclude, after somebody has entered one of
  // the job's guests. May be empty.
  std::function<Status(Json& report, const std::string& problem, const Path& output)> disturb;
  // The templates that a job with these options runs on. If this is empty, it may be any.
  std::function<std::vector<std::string>(const Json& options)> templates;
};

}  // namespace blastcell::jobs
