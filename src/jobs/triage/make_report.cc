#include "jobs/triage/make_report.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "jobs/triage/judge/statistics.h"
#include "jobs/triage/judge/version.h"
#include "jobs/triage/output/present.h"
#include "report/terminal.h"

namespace blastcell::triage {
namespace {

codec::Nullable<std::string> TextOrNull(const std::string& text) {
  if (text.empty()) return std::nullopt;
  return ValidUtf8(text);
}

Counts CountsOf(const Series& series) {
  const Interval interval = Interval95(series.hits, series.attempts);
  return {
      .attempts = series.attempts,
      .hits = series.hits,
      .crashes_without_control = series.crashes,
      .timeouts = series.timeouts,
      .lab_errors = series.lab_errors,
      // Rounded outwards, so that it stays a bound.
      .interval95 = {std::floor(interval.low * 1e6) / 1e6, std::ceil(interval.high * 1e6) / 1e6}};
}

std::vector<std::string> ConditionsOf(const VersionEvidence& evidence) {
  if (!PassedControl(evidence)) return {};
  std::vector<std::string> conditions = {report::Count(evidence.cpus, "vCPU")};
  if (evidence.cpus == 1) conditions[0] += ", on which a race may never be won";
  conditions.emplace_back(evidence.environment.hardware_isolation.value_or(false)
                              ? "hardware virtualization"
                              : "an emulated CPU (TCG), whose timing is not that of hardware");
  if (const Series& series = DecidingSeries(evidence); series.rewound > 0) {
    conditions.push_back(Cat(report::Count(series.rewound, "attempt"), " with ",
                             report::Count(series.rewound_hits, "hit"),
                             " in a rewound VMM, whose warm code changes how often a race is won"));
  }
  if (RestsOnRestarts(evidence)) {
    conditions.emplace_back("the service restarted in each attempt, under one kernel layout");
  } else {
    conditions.emplace_back(evidence.has_service ? "one address layout, shared by all attempts"
                                                 : "one kernel layout, shared by all attempts");
  }
  return conditions;
}

std::vector<std::string> NotesOn(const VersionEvidence& evidence) {
  std::vector<std::string> notes;
  const Series& series = DecidingSeries(evidence);
  if (HasVersionMismatch(evidence)) {
    notes.push_back(
        Cat("version mismatch: the guest reports \"", *evidence.reported_version, "\""));
  }
  if (series.hits == 0 && evidence.reach && evidence.reach->miss_doubt.empty() &&
      !evidence.reach->error.empty()) {
    notes.push_back("the target answered with an error: " + evidence.reach->error);
  } else if (series.hits == 0 && series.failed_exits > 0) {
    notes.push_back(Cat("the PoC ended with an error in ", series.failed_exits, " of ",
                        series.attempts, " attempts; read its output before trusting the miss"));
  }
  if (series.hits == 0 && evidence.reach && evidence.reach->error.empty() &&
      !evidence.reach->unproven_doubt.empty()) {
    notes.push_back(evidence.reach->unproven_doubt);
  }
  if (series.hits > 0 && evidence.target_absent == TargetAbsent::kNotTried) {
    notes.emplace_back("the PoC was not tried with the target absent");
  }
  const auto shows_hit = [](const KeptAttempt& kept) {
    return kept.outcome == Outcome::kHit && IsCounted(kept.series);
  };
  if (std::cmp_less(std::ranges::count_if(evidence.kept_attempts, shows_hit), series.hits)) {
    notes.emplace_back("not every hit has evidence");
  }
  return notes;
}

std::vector<KeptAttempt> KeptAttemptsWithPaths(const VersionEvidence& evidence) {
  std::vector<KeptAttempt> attempts = evidence.kept_attempts;
  for (KeptAttempt& kept : attempts) {
    const std::string folder = Cat("attempts/", ReplaceAll(evidence.version, ":", "%3a"), "/",
                                   codec::WordFor(kept.series), "-", kept.attempt, "/");
    for (EvidenceFile& file : kept.files) file.path = folder + file.name;
  }
  return attempts;
}

VersionReport ReportOn(const Spec& spec, const VersionSpec& version,
                       const VersionEvidence& evidence, const VersionResult& judged) {
  // Each of these is fit for a shell as it is.
  const std::string metadata =
      Cat("--meta report=", spec.id, spec.cve.empty() ? "" : " --meta cve=", spec.cve,
          " --meta version=", evidence.version);
  VersionReport entry{{.version = evidence.version,
                       .reported_version = evidence.reported_version,
                       .version_mismatch = HasVersionMismatch(evidence),
                       .result = *judged.result,
                       .cause = TextOrNull(judged.doubt),
                       .summary = Sentence(evidence, judged)},
                      CountsOf(DecidingSeries(evidence))};
  entry.lab_errors = evidence.forked.lab_errors + evidence.restarted.lab_errors;
  if (evidence.forked.attempts > 0) entry.series.forked = CountsOf(evidence.forked);
  if (evidence.restarted.attempts > 0) entry.series.restarted = CountsOf(evidence.restarted);
  entry.conditions = ConditionsOf(evidence);
  entry.notes = NotesOn(evidence);
  entry.target_absent = evidence.target_absent;
  entry.crashes = evidence.crashes;
  if (!evidence.kept_snapshot.empty()) {
    entry.kept_snapshot = evidence.kept_snapshot;
    entry.kept_until = FormatTime(evidence.kept_until);
    entry.open_shell = Cat("blastcell sandbox shell $(blastcell sandbox create --ttl 86400 ",
                           metadata, " --snapshot ", evidence.kept_snapshot, ")");
  }
  entry.evidence = KeptAttemptsWithPaths(evidence);
  entry.network = model::NoTraffic();
  if (evidence.network) entry.network = *evidence.network;
  entry.reached = WasReached(evidence);
  if (evidence.reach) entry.reached_by = evidence.reach->reached;
  if (evidence.reach && !evidence.reach->error.empty()) entry.error = evidence.reach->error;
  for (const KeptAttempt& kept : evidence.kept_attempts) {
    if (IsCounted(kept.series) && !entry.matched) entry.matched = kept.matched;
  }
  if (entry.hits > 0) entry.command = version.command.text;
  if (version.release && !version.release->origin.name.empty())
    entry.origin = version.release->origin;
  entry.environment = evidence.environment;
  if (!evidence.generation.empty()) entry.environment.generation = evidence.generation;
  return entry;
}

std::vector<std::string> ProblemsWith(const Spec& spec, const VersionEvidence& evidence) {
  std::vector<std::string> problems = evidence.problems;
  if (std::string why = WhyCutShort(evidence); !why.empty()) problems.push_back(std::move(why));
  // A history has commits that do not build.
  if (evidence.generation.empty() && !evidence.mistake.empty() && !spec.source.IsCommitRange()) {
    problems.push_back(evidence.mistake);
  }
  return problems;
}

PocInfo InfoOn(const Poc& poc) {
  PocInfo info{.name = ValidUtf8(poc.name), .sha256 = poc.sha256, .edits = poc.edits};
  for (Edit& edit : info.edits) edit.file = ValidUtf8(edit.file);
  if (!poc.diff.empty()) info.diff = kPocDiffFile;
  return info;
}

Method MethodFor(const Spec& spec, Search search) {
  const VersionSpec& last = spec.versions.back();
  Method method{.search = search,
                .command = last.command.text,
                .user = spec.user,
                .peer = TextOrNull(spec.peer),
                .timeout_seconds = static_cast<uint64_t>(spec.timeout / 1s),
                .strace = spec.strace,
                .oracle = last.oracle,
                .target = spec.target_keys};
  if (last.build) method.build = last.build.text;
  std::vector<std::string> required = spec.source.request.requirements;
  for (const std::string& name : spec.source.required_packages)
    required.push_back("pkg:deb/debian/" + name);
  if (!required.empty()) method.requires_ = required;
  return method;
}

void AddSource(Report& report, const Spec& spec) {
  if (!spec.downloads.notes.empty()) report.notes = spec.downloads.notes;
  if (spec.source.request.kind != SourceKind::kGit) return;
  report.repository = spec.downloads.repository;
  report.commits.emplace();
  for (const Release& release : spec.downloads.releases)
    (*report.commits)[release.version] = release.origin.name;
}

}  // namespace

std::string Sentence(const VersionEvidence& evidence, const VersionResult& judged) {
  if (!judged.doubt.empty()) return "inconclusive: " + judged.doubt;
  const Series& series = DecidingSeries(evidence);
  const bool restarted = RestsOnRestarts(evidence);
  const std::string attempts =
      Cat(report::Count(series.attempts, "attempt"), " from a clean snapshot of ", evidence.version,
          restarted ? ", with the service restarted" : "");
  if (series.hits == 0) {
    const bool also = !restarted && evidence.restarted.attempts > 0;
    return Cat(
        "not reproduced in ", attempts,
        also ? Cat(", nor in ", evidence.restarted.attempts, " with the service restarted") : "",
        "; the rate is below ", Percent(Interval95(0, series.attempts).high, Round::kUp),
        " (95% interval)");
  }
  return Cat("reproduced in ", series.hits, " of ", attempts,
             series.crashes > 0 ? Cat("; ", series.crashes, " more crashed without control") : "",
             series.timeouts > 0 ? Cat("; ", series.timeouts, " timed out") : "");
}

Report MakeReport(const Spec& spec, const Poc& poc, const std::vector<VersionEvidence>& evidence,
                  Search search) {
  Report report;
  report.Begin("triage", report.environment);
  report.id = spec.id;
  report.cve = TextOrNull(spec.cve);
  report.purl = TextOrNull(spec.purl);
  report.poc = InfoOn(poc);
  report.method = MethodFor(spec, search);
  AddSource(report, spec);
  const std::vector<VersionResult> results = JudgeVersions(evidence);
  bool any_ran = false;
  bool lab_failed = false;
  for (size_t i = 0; i < evidence.size(); ++i) {
    const VersionEvidence& each = evidence[i];
    if (!results[i].result) {
      report.untested.push_back(each.version);
      continue;
    }
    report.versions.push_back(ReportOn(spec, spec.versions[i], each, results[i]));
    if (!any_ran) report.environment.Add(report.versions.back().environment);
    any_ran = any_ran || PassedControl(each);
    lab_failed = lab_failed || !each.lab_failure.empty();
    for (const std::string& problem : ProblemsWith(spec, each)) {
      report.MarkIncomplete(Cat(each.version, ": ", problem));
    }
  }
  if (lab_failed && !any_ran) report.MarkFailed("no version could be tested");
  if (!any_ran && spec.source.IsCommitRange()) report.MarkIncomplete("no commit could be tested");
  report.ranges =
      FindRanges(results, spec.source.IsCommitRange() ? Wording::kCommits : Wording::kVersions);
  if (!report.untested.empty()) {
    report.order.emplace();
    for (const VersionEvidence& each : evidence) report.order->push_back(each.version);
  }
  return report;
}

void AddPatch(Report& report, PatchReport patch, const Spec& spec, const VersionSpec* version,
              const VersionEvidence* evidence) {
  using enum PatchResult;
  patch.summary = "inconclusive: no version reproduces, so there is nothing to fix";
  const VersionResult judged = evidence != nullptr ? JudgePatched(*evidence) : VersionResult();
  if (judged.result) {
    patch.patched = ReportOn(spec, *version, *evidence, judged);
    if (!evidence->lab_failure.empty())
      report.MarkIncomplete("the patch: " + evidence->lab_failure);
    if (evidence->control && evidence->has_health)
      patch.healthy = evidence->control->health_failure.empty();
    if (evidence->never_ready) patch.healthy = false;
    patch.result = patch.healthy == false                    ? kBreaksTarget
                   : judged.result == Result::kReproduced    ? kStillReproduces
                   : judged.result == Result::kNotReproduced ? kFixes
                                                             : kInconclusive;
    patch.summary = patch.result == kBreaksTarget ? "it breaks the target: " + judged.doubt
                                                  : patch.patched->summary;
    if (patch.result == kFixes || patch.result == kStillReproduces) {
      patch.summary +=
          patch.healthy
              ? "; the target passes its health check"
              : "; the file has no `health`, so nothing shows that the target still works";
    }
  }
  report.patch = std::move(patch);
}

void AddTracedAttempt(Report& report, TracedAttempt traced) {
  const auto problems = [](const model::Coverage& coverage) { return coverage.problems; };
  for (const std::string& problem : std::visit(problems, traced)) {
    report.MarkIncomplete("the traced attempt: " + problem);
  }
  report.behaviour = std::move(traced);
}

void MarkDisturbed(Report& report, const std::string& problem) {
  report.MarkIncomplete(problem);
  const std::string cause = ValidUtf8(problem);
  for (VersionReport& version : report.versions) {
    version.result = Result::kInconclusive;
    version.cause = cause;
    version.summary = "inconclusive: " + cause;
  }
  report.ranges.clear();
  if (report.patch)
    report.patch = {report.patch->name, report.patch->sha256, PatchResult::kInconclusive,
                    std::nullopt, "inconclusive: " + cause};
}

}  // namespace blastcell::triage
