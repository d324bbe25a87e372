#pragma once
#include "model/envelope.h"
#include "model/review.h"

// A job, as it is asked for and as the API shows it.
namespace blastcell::model {

void LimitMetadata(codec::Rules& rules);  // Of a job or a sandbox.

struct Submission {
  std::string kind;
  codec::Any options{"{}"};
  std::string label;
  std::map<std::string, std::string> metadata;
  int64_t priority = 0;
  bool reuse = false;
  std::optional<std::string> fingerprint;
  std::optional<bool> require_kvm;
  std::optional<std::string> group;
  std::optional<int64_t> group_limit;

  static void Annotate(codec::Notes<Submission>& notes);
};
BOOST_DESCRIBE_STRUCT(Submission, (),
                      (kind, options, label, metadata, priority, reuse, fingerprint, require_kvm,
                       group, group_limit))

// A job that is kDone has a report, whose status may still be "failed".
enum class JobState { kQueued, kRunning, kDone, kFailed, kCancelled };
BOOST_DESCRIBE_ENUM(JobState, kQueued, kRunning, kDone, kFailed, kCancelled)

struct Job {
  std::string id;
  std::string kind;
  std::string label;
  std::string owner = "(unknown)";  // The first release recorded none.
  JobState state = JobState::kQueued;
  int64_t priority = 0;
  std::map<std::string, std::string> metadata;
  std::optional<codec::Any> options;
  std::string created_at;
  int64_t interruptions = 0;
  std::optional<std::string> group;
  std::optional<int64_t> group_limit;
  std::optional<bool> require_kvm;
  std::optional<std::string> fingerprint;
  std::optional<std::string> started_at;
  std::optional<std::string> finished_at;

  // From its report.
  std::optional<Completeness> status;
  std::optional<std::string> verdict;
  std::optional<std::map<std::string, int64_t>> outcomes;
  std::optional<std::string> sha256;
  std::optional<std::vector<std::string>> generations;

  std::optional<bool> finished_early;
  std::optional<std::string> error;
  std::optional<std::string> code;
  std::optional<std::vector<std::string>> log;
  std::optional<uint64_t> log_start;
  std::optional<std::string> worker;
  std::optional<std::map<std::string, uint64_t>> helpers;
  std::optional<Review> review;

  // These are true of one answer, and never stored.
  std::optional<std::string> waiting;
  std::optional<std::string> progress;
  std::optional<bool> reused;

  [[nodiscard]] bool ended() const { return finished_at.has_value(); }
  [[nodiscard]] std::optional<std::string> FinalVerdict() const;  // An analyst's, or else ours.
  [[nodiscard]] Job Brief() const;  // Without its options, log, generations and notes.

  static void Annotate(codec::Notes<Job>& notes);
};
BOOST_DESCRIBE_STRUCT(Job, (),
                      (id, kind, label, owner, state, priority, metadata, options, created_at,
                       interruptions, group, group_limit, require_kvm, fingerprint, started_at,
                       finished_at, status, verdict, outcomes, sha256, generations, finished_early,
                       error, code, log, log_start, worker, helpers, review, waiting, progress,
                       reused))

}  // namespace blastcell::model

extern template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::model::Job>();
