#include "jobs/detonate/report.h"

#include "base/text.h"
#include "jobs/detonate/judge/narrative.h"

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::detonate::Report>();

namespace blastcell::detonate {
namespace {

template <typename SomeReport>
std::vector<SomeReport*> ReportsWithin(SomeReport& report) {
  std::vector<SomeReport*> parts;
  if (report.first_run) parts.push_back(&*report.first_run);
  if (report.against) parts.push_back(&*report.against);
  for (auto* list : {&report.members, &report.phases, &report.branches}) {
    if (!*list) continue;
    for (SomeReport& part : **list) parts.push_back(&part);
  }
  return parts;
}

}  // namespace

Report Report::Of(SampleInfo sample) {
  Report report;
  report.Begin(kJobName, report.environment);
  report.sample = std::move(sample);
  return report;
}

void Report::AddNote(std::string_view note) {
  std::string text = ValidUtf8(note);
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

bool Report::Tolerate(const std::string& what, const Status& done) {
  if (!done) MarkIncomplete(Cat(what, ": ", done.error().message));
  return done.has_value();
}

void Report::AddNotRun(NotRun part) {
  part.what = ValidUtf8(part.what);
  part.why = ValidUtf8(part.why);
  (not_run ? *not_run : not_run.emplace()).push_back(std::move(part));
}

void Draft::LeaveOut(NotRun part, std::string suggestion) {
  constexpr size_t kMaxReasons = 20;  // `not_run` has them all.
  if (doubts.size() < kMaxReasons) {
    doubts.push_back({Cat(part.what, " was not run: ", part.why), std::move(suggestion)});
  }
  report.AddNotRun(std::move(part));
}

const model::Traffic& Report::traffic() const {
  static const auto* const none = new model::Traffic();
  const auto* recorded = std::get_if<model::Traffic>(&network);
  return recorded != nullptr ? *recorded : *none;
}

void Report::SetVerdict(const std::vector<Doubt>& doubts) {
  Evidence evidence{.status = status, .doubts = doubts};
  for (const model::Signature& signature : signatures) {
    MatchedRule rule{signature.id, signature.severity, signature.tactic, signature.source,
                     signature.attack};
    rule.telltale = signature.telltale.value_or(false);
    for (const model::SignatureMatch& match : signature.evidence) {
      if (match.process) rule.processes.push_back(*match.process);
    }
    evidence.signatures.push_back(std::move(rule));
  }
  static_cast<Judgement&>(*this) = Judge(evidence);
  if (verdict == Verdict::kNoFindings && !environment.timeout_ms) {
    reasons = {"it has no active content, and nothing of medium or high severity matched"};
  }
  summary = Narrate(*this);
  if (IsAlarming(verdict)) return;
  for (Ioc& ioc : iocs) ioc.detect = false;
}

std::span<const Report> Report::Members() const {
  return members ? std::span<const Report>(*members) : std::span<const Report>();
}

std::span<const Report> Report::Phases() const {
  return phases ? std::span<const Report>(*phases) : std::span<const Report>();
}

std::span<const Report> Report::Branches() const {
  return branches ? std::span<const Report>(*branches) : std::span<const Report>();
}

std::vector<const Report*> Report::WithAllParts() const {
  std::vector<const Report*> all = {this};
  for (const Report* part : Parts()) {
    const std::vector<const Report*> within = part->WithAllParts();
    all.insert(all.end(), within.begin(), within.end());
  }
  return all;
}

std::vector<const Report*> Report::Parts() const { return ReportsWithin(*this); }
std::vector<Report*> Report::Parts() { return ReportsWithin(*this); }

void SampleInfo::Annotate(codec::Notes<SampleInfo>& notes) {
  notes(&SampleInfo::md5).Size(32, 32);
  notes(&SampleInfo::sha1).Size(40, 40);
  notes(&SampleInfo::sha256).Sha256();
  notes(&SampleInfo::adjustments).About("What was changed so that it runs, such as its line ends.");
  notes(&SampleInfo::path).About("Within its archive.");
  notes(&SampleInfo::description).About("What it is, if its type is text or other.");
}

void Environment::Annotate(codec::Notes<Environment>& notes) {
  notes(&Environment::window_ms).About("The timeout, with what the seed added to it.");
  notes(&Environment::waited_ms).About("The time that the guest lost to its host.");
  notes(&Environment::drawn).About("Whether `deep_share` drew it for a long run.");
}

void Report::Annotate(codec::Notes<Report>& notes) {
  notes.About("A blastcell detonation report.");
  notes(&Report::schema).OneOf({"blastcell/detonation/1"});
  notes(&Report::kind).OneOf({kJobName});
  notes(&Report::summary).About("What happened, in a few sentences.");
  notes(&Report::database)
      .About("The decoy database. Its log is in network.queries and network.credentials.");
  notes(&Report::container).About("The archive or mail that the sample came in.");
  notes(&Report::members).About("A report for each member, if an archive has several to run.");
  notes(&Report::branches).About("Each has `branch`, `folder` and `differences`.");
  notes(&Report::escalation).About("Why it ran again, under other conditions.");
  notes(&Report::first_run)
      .About("The run before that. It has `condition`, `folder` and `differences`.");
  notes(&Report::condition).About("What set a first run apart, such as \"without root\".");
  notes(&Report::phases).About("A report for each phase, if it has several. Each has `phase`.");
  notes(&Report::against).About("The earlier release. It has `folder` and `differences`.");
  notes(&Report::folder).About("Of its evidence, below that of the report that holds it.");
  notes(&Report::differences).About("Between this run and the one whose report holds it.");
}

}  // namespace blastcell::detonate
