#pragma once
#include <memory>
#include <string>
#include <vector>

#include "engine/store/store.h"
#include "jobs/filter.h"
#include "jobs/folder.h"
#include "jobs/kind.h"
#include "jobs/record.h"

namespace blastcell::jobs {

class Finder;

// What a watcher has yet to hear about a job.
struct News {
  std::vector<model::ProgressEvent> events;
  bool ended = false;
};

// The durable queue of jobs. This class has the rules that are the same on one host
// (jobs/local_runner.h) and in a cluster; those two say where jobs are kept and run. Thread-safe.
class Runner {
 public:
  static constexpr size_t kMaxQueued = 100'000;
  // A job that was running at this many deaths of the server is set aside as failed. Its last try
  // runs alone, so that its neighbours are not blamed.
  static constexpr int kMaxInterruptions = 3;

  virtual ~Runner() = default;

  [[nodiscard]] const Kinds& kinds() const { return kinds_; }

  // `hook` gets the id of each new job, which is refused if it fails. Set it before any Submit.
  void BeforeAccepting(std::function<Status(const std::string& id)> hook) {
    before_accepting_ = std::move(hook);
  }
  // The job is durable when this returns. If the submission asks for that (jobs/reuse.h), an
  // earlier job may be returned instead, marked `reused`.
  Expected<Record> Submit(const model::Submission& submission, const std::string& owner,
                          TempFolder inputs);
  // kNotFound if there is no such job, and kConflict if its record is damaged.
  virtual Expected<Record> Describe(const std::string& id) = 0;
  virtual Expected<std::vector<Record>> List(const store::Query& query) = 0;
  Expected<std::vector<Record>> Search(const Filter& filter);  // The newest first.
  // The jobs whose samples are most like this job's, the nearest first.
  Expected<std::vector<std::pair<Record, int>>> Similar(const std::string& id);
  // Blocks until there are events from number `from` on, the job ends or the deadline passes, and
  // moves `from`. The last 1,000 events of a job that has not ended are kept. kConflict after
  // Suspend.
  virtual Expected<News> Watch(const std::string& id, uint64_t& from, Deadline deadline) = 0;
  // kConflict for a job that has ended, and for finishing one that has not begun.
  virtual Status Ask(const std::string& id, model::Request request) = 0;
  // Tells a running job to fork its guest. `check` may refuse that, given the record.
  Status AskForBranch(const std::string& id, const BranchRequest& request,
                      const std::function<Status(const Record&)>& check);
  // Changes what analysts say of an ended job.
  Expected<Record> Review(const std::string& id, const model::ReviewChange& change,
                          const std::string& by);
  // Has another group wait for a job too. False if that job has ended, or was asked to.
  virtual Expected<bool> Share(const std::string& id, const std::string& group) = 0;
  // Cancels the jobs that no other group waits for, and counts them. An empty `owner` is anyone.
  virtual Expected<size_t> CancelGroup(const std::string& group, const std::string& owner) = 0;
  Status Remove(const std::string& id);  // An ended or damaged job, with its files.

  // The regular files of a done job's output, report.json among them.
  virtual Expected<std::vector<EvidenceFile>> Evidence(const std::string& id) = 0;
  virtual Expected<Fd> OpenEvidence(const std::string& id, const std::string& name) = 0;
  Expected<ReportPtr> ReadReport(const model::Job& job);  // kConflict if it is damaged.
  virtual Expected<TempFolder> CopyInputs(const std::string& id) = 0;  // To run it again.
  // The generations of templates that jobs still need.
  virtual Expected<std::vector<std::string>> Generations() = 0;

  struct Load {
    size_t queued = 0;
    size_t running = 0;
  };
  virtual Load load() = 0;
  // Starts nothing more, and puts the running jobs back in the queue for the next server.
  virtual void Suspend() = 0;

 protected:
  Runner(Kinds kinds, store::Store& store) : kinds_(std::move(kinds)), store_(store) {}

  // Makes a new job durable and queues it. Returns it as Describe would.
  virtual Expected<Record> Accept(Record record, TempFolder inputs) = 0;
  // Changes a record, and lets its job know. `change` may be called again with its own result.
  virtual Expected<Record> Amend(const std::string& id,
                                 const std::function<Status(Record&)>& change) = 0;
  virtual Status Forget(const std::string& id) = 0;
  // The LabStamp (jobs/reuse.h) of each lab on which a job could run now.
  virtual Expected<std::vector<std::string>> LabStamps() = 0;
  virtual Expected<Finder*> finder() = 0;

  [[nodiscard]] store::Store& store() const { return store_; }
  Expected<std::vector<std::string>> AllGenerations();

  static Failure NoSuchJob(const std::string& id);
  // Each says why a job in this state cannot be asked for that.
  static Status CheckRequest(const model::Job& job, model::Request request);
  static Status CheckHasReport(const model::Job& job);

 private:
  Expected<std::optional<Record>> IfReadable(const std::string& id);
  Expected<std::optional<Record>> FindTwin(const Kind& kind, const Record& wanted);

  const Kinds kinds_;
  store::Store& store_;
  std::function<Status(const std::string& id)> before_accepting_;
};

}  // namespace blastcell::jobs
