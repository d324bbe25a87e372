#pragma once
#include "jobs/triage/judge/result.h"
#include "jobs/triage/judge/version_evidence.h"

// From the evidence of versions to their results.
namespace blastcell::triage {

inline constexpr char kEndedOnRequest[] = "the job was ended on request";

// Whether the health check passed, and nothing happened without the PoC.
bool PassedControl(const VersionEvidence& evidence);
// The series that the result rests on is the forked one, unless only the other has hits or ran.
bool RestsOnRestarts(const VersionEvidence& evidence);
const Series& DecidingSeries(const VersionEvidence& evidence);
// Its hits, or else its crashes, if only rewound VMMs have shown them.
std::optional<Outcome> Unconfirmed(const VersionEvidence& evidence);

bool HasVersionMismatch(const VersionEvidence& evidence);
bool WasReached(const VersionEvidence& evidence);

// These are empty if there is no such reason.
std::string WhyInvalid(const VersionEvidence& evidence);  // Whatever the counts say.
std::string WhyCutShort(const VersionEvidence& evidence);

// One version on its own, as a sweep sees it on the way.
VersionResult JudgeVersion(const VersionEvidence& evidence);
// A slip in a patch, such as a NameError, stops the PoC too, and is no fix.
VersionResult JudgePatched(const VersionEvidence& evidence);
// The final results. Some doubts about a miss hold only if the PoC has hit no version.
std::vector<VersionResult> JudgeVersions(const std::vector<VersionEvidence>& all);

}  // namespace blastcell::triage
