#include "jobs/triage/findings.h"

#include <algorithm>

#include "base/cat.h"

namespace blastcell::triage {

std::string_view NameOf(Outcome outcome) {
  constexpr std::string_view kNames[] = {"miss", "hit", "crash", "timeout", "not_started"};
  return kNames[static_cast<int>(outcome)];
}

bool Findings::RestsOnRestarts() const {
  return restarted.attempts > 0 &&
         (forked.attempts == 0 || (forked.hits == 0 && restarted.hits > 0));
}

bool Findings::Mismatch() const { return version_read && !Mentions(reported_version, version); }

std::string Findings::Doubt() const {
  if (!invalid.empty()) return invalid;
  if (Deciding().hits > 0) return "";
  const auto first = [&](Outcome outcome) {
    const auto found = std::ranges::find(exhibits, outcome, &Exhibit::outcome);
    return found != exhibits.end() ? ": " + found->detail : "";
  };
  if (forked.not_started + restarted.not_started > 0) {
    return "the PoC could not start" + first(Outcome::kNotStarted);
  }
  if (!cut_short.empty()) return cut_short;
  if (const uint64_t count = forked.crashes + restarted.crashes; count > 0) {
    return Cat("no hit, but ", count, " crashed", first(Outcome::kCrash));
  }
  if (const uint64_t count = forked.timeouts + restarted.timeouts; count > 0) {
    return Cat("no hit, but ", count, " timed out", first(Outcome::kTimeout));
  }
  if (Mismatch())
    return Cat("no hit, but the guest reports the version \"", reported_version, "\"");
  return "";
}

Probe Findings::AsProbe() const {
  const Series& series = Deciding();
  Result result = series.hits > 0 ? Result::kReproduced : Result::kNotReproduced;
  if (series.attempts == 0) result = Result::kUntested;
  if (!Doubt().empty()) result = Result::kInconclusive;
  return {version, result, series.attempts, series.hits, !cut_short.empty()};
}

void DoubtUnprovenPoc(std::vector<Findings>& all) {
  if (std::ranges::any_of(all, [](const Findings& each) { return each.Deciding().hits > 0; }))
    return;
  for (Findings& each : all) {
    const auto miss = std::ranges::find(each.exhibits, Outcome::kMiss, &Exhibit::outcome);
    if (miss == each.exhibits.end() || !each.Doubt().empty()) continue;
    if (each.Deciding().exceptions < each.Deciding().attempts) continue;
    each.invalid =
        "the PoC hit no version, and died of an exception in every attempt: " + miss->detail;
  }
}

}  // namespace blastcell::triage
