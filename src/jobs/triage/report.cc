#include "jobs/triage/report.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/json.h"
#include "base/text.h"
#include "jobs/triage/present.h"
#include "jobs/triage/statistics.h"
#include "report/envelope.h"
#include "report/terminal.h"

namespace blastcell::triage {
namespace {

Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(ValidUtf8(text)); }

Json CountsOf(const Series& series) {
  const Interval interval = Interval95(series.hits, series.attempts);
  // Rounded outwards, so that it stays a bound.
  return {
      {"attempts", series.attempts},
      {"hits", series.hits},
      {"crashes_without_control", series.crashes},
      {"timeouts", series.timeouts},
      {"lab_errors", series.lab_errors},
      {"interval95", {std::floor(interval.low * 1e6) / 1e6, std::ceil(interval.high * 1e6) / 1e6}}};
}

std::vector<std::string> Conditions(const Findings& findings, const Json& environment) {
  if (!findings.controlled) return {};
  std::vector<std::string> conditions = {report::Count(findings.cpus, "vCPU")};
  if (findings.cpus == 1) conditions[0] += ", on which a race may never be won";
  conditions.emplace_back(Flag(environment, "hardware_isolation")
                              ? "hardware virtualization"
                              : "an emulated CPU (TCG), whose timing is not that of hardware");
  if (findings.RestsOnRestarts()) {
    conditions.emplace_back("the service restarted in each attempt, under one kernel layout");
  } else {
    conditions.emplace_back(findings.has_service ? "one address layout, shared by all attempts"
                                                 : "one kernel layout, shared by all attempts");
  }
  return conditions;
}

std::vector<std::string> Notes(const Findings& findings) {
  std::vector<std::string> notes;
  const Series& series = findings.Deciding();
  if (findings.Mismatch()) {
    notes.push_back(Cat("version mismatch: the guest reports \"", findings.reported_version, "\""));
  }
  if (series.hits == 0 && series.failed_exits > 0) {
    notes.push_back(Cat("the PoC ended with an error in ", series.failed_exits, " of ",
                        series.attempts, " attempts; read its output before trusting the miss"));
  }
  if (series.hits > 0 && findings.absent.empty()) {
    notes.emplace_back("the PoC was not tried with the target absent");
  }
  const auto shows_hit = [](const Exhibit& exhibit) {
    return exhibit.outcome == Outcome::kHit && exhibit.series != "control" &&
           exhibit.series != "absent";
  };
  if (std::cmp_less(std::ranges::count_if(findings.exhibits, shows_hit), series.hits)) {
    notes.emplace_back("not every hit has evidence");
  }
  return notes;
}

Json ToJson(const Exhibit& exhibit, const std::string& version) {
  Json files = Json::array();
  for (const Artifact& artifact : exhibit.artifacts) {
    files.push_back({{"name", artifact.name},
                     {"path", Cat("attempts/", ReplaceAll(version, ":", "%3a"), "/", exhibit.series,
                                  "-", exhibit.number, "/", artifact.name)},
                     {"sha256", artifact.sha256},
                     {"size", artifact.size}});
  }
  return {{"series", exhibit.series},
          {"attempt", exhibit.number},
          {"outcome", NameOf(exhibit.outcome)},
          {"detail", exhibit.detail},
          {"exit_code", exhibit.exit_code < 0 ? Json() : Json(exhibit.exit_code)},
          {"duration_ms", exhibit.duration_ms},
          {"signature", TextOrNull(exhibit.signature)},
          {"files", files},
          {"missing", exhibit.missing}};
}

Json NetworkOf(const Findings& findings) {
  if (!findings.network.empty()) return ParseJson(findings.network).value_or(Json());
  Json network;
  for (const char* list : {"dns", "connections", "http", "smtp", "irc", "tls_failures"}) {
    network[list] = Json::array();
  }
  return network;
}

Json ToJson(const Findings& findings) {
  Json environment = ParseJson(findings.environment).value_or(Json::object());
  if (!findings.generation.empty()) environment["generation"] = findings.generation;
  Json entry = {
      {"version", findings.version},
      {"reported_version", findings.version_read ? Json(findings.reported_version) : Json()},
      {"version_mismatch", findings.Mismatch()},
      {"result", NameOf(findings.AsProbe().result)},
      {"cause", TextOrNull(findings.Doubt())},
      {"summary", Sentence(findings)}};
  entry.update(CountsOf(findings.Deciding()));
  entry["lab_errors"] = findings.forked.lab_errors + findings.restarted.lab_errors;
  entry["series"] = Json::object();
  if (findings.forked.attempts > 0) entry["series"]["forked"] = CountsOf(findings.forked);
  if (findings.restarted.attempts > 0) entry["series"]["restarted"] = CountsOf(findings.restarted);
  entry["conditions"] = Conditions(findings, environment);
  entry["notes"] = Notes(findings);
  entry["target_absent"] = findings.absent.empty() ? "not_tried" : findings.absent;
  entry["crashes"] = Json::array();
  for (const CrashGroup& group : findings.crashes) {
    entry["crashes"].push_back({{"signature", group.signature},
                                {"frames", group.frames},
                                {"count", group.count},
                                {"hits", group.hits}});
  }
  const bool kept = !findings.kept_snapshot.empty();
  entry["kept_snapshot"] = TextOrNull(findings.kept_snapshot);
  entry["kept_until"] = kept ? Json(FormatTime(findings.kept_until)) : Json();
  entry["open_shell"] =
      kept ? Json(Cat("blastcell sandbox shell $(blastcell sandbox create --snapshot ",
                      findings.kept_snapshot, ")"))
           : Json();
  entry["evidence"] = Json::array();
  for (const Exhibit& exhibit : findings.exhibits)
    entry["evidence"].push_back(ToJson(exhibit, findings.version));
  entry["network"] = NetworkOf(findings);
  entry["environment"] = environment;
  return entry;
}

Json ToJson(const Range& range) {
  std::string summary = Cat(range.after.empty() ? "introduced at or before "
                                                : Cat("introduced after ", range.after, ", by "),
                            range.introduced,
                            range.fixed.empty() ? Cat("; no fix seen up to ", range.last_affected)
                                                : Cat("; no longer reproduces in ", range.fixed));
  if (!range.unknown.empty()) summary += Cat(" (no result for ", Join(range.unknown, ", "), ")");
  return {{"introduced", range.introduced},
          {"fixed", TextOrNull(range.fixed)},
          {"at_or_before", range.after.empty()},
          {"after", TextOrNull(range.after)},
          {"last_affected", range.last_affected},
          {"unknown", range.unknown},
          {"summary", summary}};
}

Json ToJson(const Poc& poc) {
  Json edits = Json::array();
  for (const Edit& edit : poc.edits) {
    edits.push_back({{"file", ValidUtf8(edit.file)},
                     {"kind", edit.kind},
                     {"from", edit.from},
                     {"to", edit.to},
                     {"count", edit.count}});
  }
  return {{"name", ValidUtf8(poc.name)},
          {"sha256", poc.sha256},
          {"edits", edits},
          {"diff", poc.diff.empty() ? Json() : Json("poc.diff")}};
}

Json MethodOf(const Spec& spec, bool bisected) {
  const Case& last = spec.cases.back();
  const Oracle& oracle = last.oracle;
  Json said = Json::object();
  if (oracle.file) said["file"] = oracle.file.text;
  if (oracle.output) said["output"] = oracle.output.text;
  if (oracle.command) said["command"] = oracle.command.text;
  if (oracle.callback) {
    said["callback"] =
        oracle.callback->host + (oracle.callback->port != 0 ? Cat(":", oracle.callback->port) : "");
  }
  if (oracle.crash) said["crash"] = oracle.crash->empty() ? Json(true) : Json(*oracle.crash);
  if (oracle.hang) said["hang"] = true;
  return {{"search", bisected ? "bisect" : "sweep"},
          {"command", last.command.text},
          {"user", spec.user},
          {"peer", TextOrNull(spec.peer)},
          {"timeout_seconds", spec.timeout / 1s},
          {"strace", spec.strace},
          {"oracle", said}};
}

}  // namespace

std::vector<Probe> ProbesOf(const std::vector<Findings>& findings) {
  std::vector<Probe> probes(findings.size());
  std::ranges::transform(findings, probes.begin(), &Findings::AsProbe);
  return probes;
}

std::string Sentence(const Findings& findings) {
  if (const std::string doubt = findings.Doubt(); !doubt.empty()) return "inconclusive: " + doubt;
  const Series& series = findings.Deciding();
  const std::string attempts =
      Cat(report::Count(series.attempts, "attempt"), " from a clean snapshot of ", findings.version,
          findings.RestsOnRestarts() ? ", with the service restarted" : "");
  if (series.hits == 0) {
    const bool also = !findings.RestsOnRestarts() && findings.restarted.attempts > 0;
    return Cat(
        "not reproduced in ", attempts,
        also ? Cat(", nor in ", findings.restarted.attempts, " with the service restarted") : "",
        "; the rate is below ", Percent(Interval95(0, series.attempts).high, Round::kUp),
        " (95% interval)");
  }
  return Cat("reproduced in ", series.hits, " of ", attempts,
             series.crashes > 0 ? Cat("; ", series.crashes, " more crashed without control") : "",
             series.timeouts > 0 ? Cat("; ", series.timeouts, " timed out") : "");
}

Json MakeReport(const Spec& spec, const Poc& poc, const std::vector<Findings>& findings,
                bool bisected) {
  Json report = report::NewReport("triage");
  report["id"] = spec.id;
  report["cve"] = TextOrNull(spec.cve);
  report["purl"] = TextOrNull(spec.purl);
  report["poc"] = ToJson(poc);
  report["method"] = MethodOf(spec, bisected);
  report["versions"] = report["untested"] = report["ranges"] = Json::array();
  bool any_ran = false, lab_failed = false;
  for (const Findings& each : findings) {
    if (each.AsProbe().result == Result::kUntested) {
      report["untested"].push_back(each.version);
      continue;
    }
    report["versions"].push_back(ToJson(each));
    if (!any_ran) report::AddEnvironment(report, Json(report["versions"].back()["environment"]));
    any_ran = any_ran || each.controlled;
    lab_failed = lab_failed || (!each.cut_short.empty() && each.cut_short != kEndedOnRequest);
    std::vector<std::string> problems = each.problems;
    if (!each.cut_short.empty()) problems.push_back(each.cut_short);
    if (each.generation.empty() && !each.invalid.empty()) problems.push_back(each.invalid);
    for (const std::string& problem : problems)
      report::MarkIncomplete(report, Cat(each.version, ": ", problem));
  }
  if (lab_failed && !any_ran) report::MarkFailed(report, "no version could be tested");
  for (const Range& range : FindRanges(ProbesOf(findings)))
    report["ranges"].push_back(ToJson(range));
  return report;
}

}  // namespace blastcell::triage
