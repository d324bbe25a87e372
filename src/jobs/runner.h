#pragma once
#include <memory>
#include <string>
#include <vector>

#include "jobs/job.h"
#include "jobs/search.h"
#include "jobs/uploads.h"

namespace blastcell::jobs {

// What a watcher has yet to hear about a job.
struct News {
  std::vector<std::string> lines;
  bool ended = false;
};

struct EvidenceFile {
  std::string name;  // Relative to the job's output.
  uint64_t size = 0;
};

// The durable queue. A job's record is the `Job` of docs/api.md; its state goes from "queued" over
// "running" to "done" (it has a report), "failed" or "cancelled". Thread-safe.
class Runner {
 public:
  static constexpr size_t kMaxQueued = 100'000;
  // A job that was running at this many deaths of the server is set aside as failed. Its last try
  // runs alone, so that its neighbours are not blamed.
  static constexpr int kMaxInterruptions = 3;

  // Takes up the jobs that an earlier server left unfinished.
  static Expected<std::unique_ptr<Runner>> Open(sandbox::Lab& lab, templates::Catalog& catalog,
                                                std::vector<Kind> kinds, size_t parallelism);
  virtual ~Runner() = default;  // Suspends, and waits for the running jobs to return.

  // `request` has `kind`, `owner` and perhaps `options`, `label`, `metadata`, `priority` (higher
  // first), `require_kvm`, and `group` with `group_limit`. The job is durable when this returns. If
  // it asks for that (jobs/reuse.h), an earlier job may be returned instead, marked `reused`.
  virtual Expected<Json> Submit(const Json& request, TempFolder inputs) = 0;
  virtual Expected<Json> Describe(const std::string& id) = 0;
  virtual Expected<std::vector<Json>> List(const store::Query& query) = 0;
  virtual Expected<std::vector<Json>> Search(const Filter& filter) = 0;  // The newest first.
  // Blocks until there are progress lines from number `from` on, the job ends or the deadline
  // passes, and moves `from`. The last 1,000 lines of a job that has not ended are kept.
  // kConflict after Suspend.
  virtual Expected<News> Watch(const std::string& id, uint64_t& from, Deadline deadline) = 0;
  // kConflict for a job that has ended, and for finishing one that has not begun.
  virtual Status Ask(const std::string& id, Request request) = 0;
  // Has another group wait for a job too. False if that job has ended, or was asked to.
  virtual Expected<bool> Share(const std::string& id, const std::string& group) = 0;
  // Cancels the jobs that no other group waits for, and counts them. An empty `owner` is anyone.
  virtual Expected<size_t> CancelGroup(const std::string& group, const std::string& owner) = 0;
  virtual Status Remove(const std::string& id) = 0;  // An ended or damaged job, with its files.

  // The regular files of a "done" job's output, report.json among them.
  virtual Expected<std::vector<EvidenceFile>> Evidence(const std::string& id) = 0;
  virtual Expected<Fd> OpenEvidence(const std::string& id, const std::string& name) = 0;
  virtual Expected<TempFolder> CopyInputs(const std::string& id) = 0;  // To run it again.
  // Every `environment.generation` in every stored report.
  virtual Expected<std::vector<std::string>> Generations() = 0;

  struct Load {
    size_t queued = 0;
    size_t running = 0;
  };
  virtual Load load() = 0;
  // Starts nothing more, and puts the running jobs back in the queue for the next server.
  virtual void Suspend() = 0;
};

}  // namespace blastcell::jobs
