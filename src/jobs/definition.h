#pragma once
#include <optional>
#include <string>
#include <vector>

#include "jobs/digest.h"
#include "jobs/job.h"
#include "jobs/kind.h"
#include "model/envelope.h"
#include "report/comparable.h"
#include "report/search_terms.h"

namespace blastcell::jobs {

// One kind of job: a function from Options to Report, and all else that general code must ask of
// it. Both are described structs (codec/describe.h). Only `name`, `check` and `run` are needed.
template <typename Options, std::derived_from<model::Envelope> Report>
struct Definition {
  std::string name;
  bool needs_admin = false;  // To submit one, or to get its inputs.
  // Refuses at once, with kBadInput, a job that can never run.
  Status (*check)(const Options& options, const Path& inputs) = nullptr;
  // A failure of the lab belongs in the report's `status` and `problems` whenever there is evidence
  // to keep.
  Expected<Report> (*run)(const Options& options, Context& context) = nullptr;
  // Does tasks for a job that runs on another worker (jobs/worker_pool.h).
  Status (*assist)(const Options& options, Context& context, const std::string& brief,
                   const TaskLoop& task_loop) = nullptr;
  // The templates that a job with these options runs on. Without this, it may be any.
  std::vector<std::string> (*templates)(const Options& options) = nullptr;

  std::string (*html)(const Report& report) = nullptr;  // The self-contained report.html.
  std::string (*sarif)(const Report& report) = nullptr;
  Digest (*digest)(const Report& report) = nullptr;
  void (*search_terms)(const Report& report, report::SearchTerms& terms) = nullptr;
  // Whether a file of the output is one that we wrote about the run, besides the report.json and
  // report.html at its top. The others hold what a guest made or sent, which `read` keys do not
  // get.
  bool (*is_report_file)(std::string_view name) = nullptr;
  // Takes back what a report and the files in `output` conclude, after somebody has entered one of
  // the job's guests.
  Status (*disturb)(Report& report, const std::string& problem, const Path& output) = nullptr;
  // The files that follow what analysts say. They are served in place of the stored ones.
  Exports (*reviewed_exports)(const Report& report, const model::Review& review) = nullptr;

  // A job that has these two can be replayed. `pin` sets the options that the first run left to
  // chance, such as its clock.
  void (*compare)(const Report& report, report::Comparable& comparable) = nullptr;
  void (*pin)(const Report& report, Options& options) = nullptr;
};

}  // namespace blastcell::jobs
