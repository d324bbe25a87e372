#include "model/job.h"

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::model::Job>();

namespace blastcell::model {

void LimitMetadata(codec::Rules& rules) {
  rules.Size(0, 64);
  rules.Keys().Size(1, 128);
  rules.Items().Size(0, 1024);
}

void Submission::Annotate(codec::Notes<Submission>& notes) {
  notes.HasDefaults();
  notes(&Submission::kind).Required();
  notes(&Submission::options).About("An object. Each kind has its own options.");
  notes(&Submission::label).Size(0, 1024);
  LimitMetadata(notes(&Submission::metadata));
  notes(&Submission::priority).Range(-100, 100).About("A higher one runs first.");
  notes(&Submission::reuse).About("Lets an earlier job that is the same run answer this request.");
  notes(&Submission::fingerprint).Size(0, 128).About("Asks for reuse, and must be equal for it.");
  notes(&Submission::group).Size(0, 128);
  notes(&Submission::group_limit).Range(0, 1'000'000).About("Jobs of the group that run at once.");
}

std::optional<std::string> Job::FinalVerdict() const {
  return review && review->verdict ? codec::WordFor(review->verdict->verdict) : verdict;
}

Job Job::Brief() const {
  Job brief = *this;
  brief.options.reset();
  brief.log.reset();
  brief.log_start.reset();
  brief.generations.reset();
  if (brief.review) brief.review->notes.reset();
  return brief;
}

void Job::Annotate(codec::Notes<Job>& notes) {
  notes.HasDefaults();
  notes(&Job::id).Required();
  notes(&Job::kind).Required();
  notes(&Job::state).Required();
  notes(&Job::interruptions).About("How often its server or worker died while it ran.");
  notes(&Job::outcomes).About("For a report without a verdict: its results, counted by word.");
  notes(&Job::sha256).About("Of its main input.");
  notes(&Job::generations).About("Of the templates that it ran on.");
  notes(&Job::log).About("Its last lines of progress, once it has ended.");
  notes(&Job::log_start).About("How many lines came before those in `log`.");
  notes(&Job::helpers).About("In a cluster: how many of its tasks each other worker did.");
  notes(&Job::waiting).About("Why a queued job has not begun.");
  notes(&Job::progress).About("The last line of a running job.");
  notes(&Job::reused).About("This earlier job answers the request.");
}

}  // namespace blastcell::model
