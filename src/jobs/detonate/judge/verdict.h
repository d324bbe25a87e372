#pragma once
#include "model/behaviour.h"
#include "model/envelope.h"
#include "model/finding.h"

namespace blastcell::detonate {

// A reason why the sample may not have shown what it can do.
struct Doubt {
  std::string reason;
  std::string suggestion;
  bool starved = false;  // The lab did not keep up, so another run may well do better.
  bool needs_root = false;
  std::string missing;  // The program, library or module that the guest lacks.

  static void Annotate(codec::Notes<Doubt>& notes) {
    notes(&Doubt::starved).Defaulted();
    notes(&Doubt::needs_root).Defaulted();
    notes(&Doubt::missing).Defaulted();
  }
};
BOOST_DESCRIBE_STRUCT(Doubt, (), (reason, suggestion, starved, needs_root, missing))

enum class Verdict { kMalicious, kSuspicious, kNoFindings, kInconclusive };
BOOST_DESCRIBE_ENUM(Verdict, kMalicious, kSuspicious, kNoFindings, kInconclusive)

inline bool IsAlarming(Verdict verdict) {
  return verdict == Verdict::kMalicious || verdict == Verdict::kSuspicious;
}

struct MatchedRule {
  std::string id;
  model::Severity severity = model::Severity::kLow;
  std::string tactic;  // May be empty.
  model::RuleSource source = model::RuleSource::kBlastcell;
  std::vector<std::string> attack;
  std::vector<int> processes;  // Of its first matches.
  bool telltale = false;

  static void Annotate(codec::Notes<MatchedRule>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(MatchedRule, (), (id, severity, tactic, source, attack, processes, telltale))

// All that a verdict follows from.
struct Evidence {
  model::Completeness status = model::Completeness::kComplete;
  std::vector<MatchedRule> signatures;
  std::vector<Doubt> doubts;

  static void Annotate(codec::Notes<Evidence>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Evidence, (), (status, signatures, doubts))

struct Judgement {
  Verdict verdict = Verdict::kInconclusive;
  std::vector<std::string> reasons;
  std::vector<std::string> suggestions;

  static void Annotate(codec::Notes<Judgement>& notes) {
    notes(&Judgement::verdict).About("It is no_findings only if the status is complete.");
    notes(&Judgement::suggestions).About("How another run might show more.");
  }
};
BOOST_DESCRIBE_STRUCT(Judgement, (), (verdict, reasons, suggestions))

Judgement Judge(const Evidence& evidence);
// What is left of a judgement once somebody has entered the guest, as `problem` tells. Findings
// stay, and `no_findings` becomes `inconclusive`.
Judgement Disturbed(Judgement judgement, const std::string& problem);

}  // namespace blastcell::detonate
