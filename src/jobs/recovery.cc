#include "jobs/recovery.h"

#include "engine/store/typed.h"
#include "jobs/runner.h"

namespace blastcell::jobs {

Expected<std::vector<Record>> RecoverJobs(store::Store& store, const Path& home) {
  const auto jobs_in = [&](JobState state) {
    return store::ReadAll<Record>(store, {.field = "state", .value = codec::WordFor(state)});
  };
  for (Record& job : TRY(jobs_in(JobState::kRunning))) {
    job.state = JobState::kQueued;
    if (++job.interruptions >= Runner::kMaxInterruptions) {
      job.MarkFailed({Fault::kLab, Cat("set aside: the server died ", Runner::kMaxInterruptions,
                                       " times while this job was running")});
      Folder(home, job.id).DropScratch();
    }
    TRY(store::Write(store, job.id, job));
  }
  std::vector<Record> waiting;
  for (Record& job : TRY(jobs_in(JobState::kQueued))) {
    if (const Folder folder(home, job.id); Exists(folder.inputs())) {
      waiting.push_back(std::move(job));
    } else {  // The server died within Submit, so nobody was told of this job.
      folder.Remove();
      TRY(store.Delete(Record::kKind, job.id));
    }
  }
  return waiting;
}

}  // namespace blastcell::jobs
