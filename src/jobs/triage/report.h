#pragma once
#include "jobs/triage/downloads.h"
#include "jobs/triage/judge/attempt_evidence.h"
#include "jobs/triage/judge/ranges.h"
#include "jobs/triage/judge/version_evidence.h"
#include "model/behaviour.h"
#include "model/envelope.h"
#include "model/traffic.h"

// The report of a triage.
namespace blastcell::triage {

enum class EditKind { kReplace, kLineEnds, kEdited };
BOOST_DESCRIBE_ENUM(EditKind, kReplace, kLineEnds, kEdited)

struct Edit {
  std::string file;
  EditKind kind = EditKind::kEdited;
  std::string from;  // For kReplace, as is the next.
  std::string to;
  uint64_t count = 1;

  static void Annotate(codec::Notes<Edit>& notes) {
    notes.About("A change that was made to the PoC before it ran.");
  }
};
BOOST_DESCRIBE_STRUCT(Edit, (), (file, kind, from, to, count))

struct PocInfo {
  std::string name;
  std::string sha256;
  std::vector<Edit> edits;
  codec::Nullable<std::string> diff;

  static void Annotate(codec::Notes<PocInfo>& notes) {
    notes.Name("TriagePoc");
    notes(&PocInfo::sha256).Sha256().About("Of the PoC as it was received.");
    notes(&PocInfo::diff).About("The file of the evidence that shows the edits.");
  }
};
BOOST_DESCRIBE_STRUCT(PocInfo, (), (name, sha256, edits, diff))

enum class Search { kSweep, kBisect };
BOOST_DESCRIBE_ENUM(Search, kSweep, kBisect)

struct Method {
  Search search = Search::kSweep;
  std::string command;
  std::string user;
  codec::Nullable<std::string> peer;
  uint64_t timeout_seconds = 0;
  bool strace = false;
  Oracle oracle;
  std::optional<std::vector<std::string>> target;
  std::optional<std::string> build;
  std::optional<std::vector<std::string>> requires_;
  std::optional<std::string> rerun;

  static void Annotate(codec::Notes<Method>& notes) {
    notes.About("How the attempts were made. The command and the oracle are the last version's.");
    notes(&Method::peer).About("The template of the PoC's own VM, if it had one.");
    notes(&Method::target).About("The keys of the table [target], as they are written.");
    notes(&Method::requires_).About("What was installed for the PoC.");
    notes(&Method::rerun).About("The command that runs it again, in the evidence's folder.");
  }
};
BOOST_DESCRIBE_STRUCT(Method, (),
                      (search, command, user, peer, timeout_seconds, strace, oracle, target, build,
                       requires_, rerun))

struct Counts {
  uint64_t attempts = 0;
  uint64_t hits = 0;
  uint64_t crashes_without_control = 0;
  uint64_t timeouts = 0;
  uint64_t lab_errors = 0;
  std::vector<double> interval95 = {0, 1};

  static void Annotate(codec::Notes<Counts>& notes) {
    notes(&Counts::crashes_without_control).About("Attempts that crashed, but did not hit.");
    notes(&Counts::lab_errors).About("Failures of the lab, which are not among the attempts.");
    notes(&Counts::interval95).Size(2, 2).About("The exact 95% interval of the hit rate.");
    notes(&Counts::interval95).Items().Range(0, 1);
  }
};
BOOST_DESCRIBE_STRUCT(Counts, (),
                      (attempts, hits, crashes_without_control, timeouts, lab_errors, interval95))

struct SeriesCounts {
  std::optional<Counts> forked;
  std::optional<Counts> restarted;
};
BOOST_DESCRIBE_STRUCT(SeriesCounts, (), (forked, restarted))

struct VersionSummary {
  std::string version;
  codec::Nullable<std::string> reported_version;
  bool version_mismatch = false;
  Result result = Result::kInconclusive;
  codec::Nullable<std::string> cause;
  std::string summary;

  static void Annotate(codec::Notes<VersionSummary>& notes) {
    notes(&VersionSummary::reported_version).About("What the guest says that it has installed.");
    notes(&VersionSummary::cause).About("Why the result is inconclusive.");
  }
};
BOOST_DESCRIBE_STRUCT(VersionSummary, (),
                      (version, reported_version, version_mismatch, result, cause, summary))

// Its own counts are those of the series that the result rests on.
struct VersionReport : VersionSummary, Counts {
  SeriesCounts series;
  std::vector<std::string> conditions;
  std::vector<std::string> notes;
  TargetAbsent target_absent = TargetAbsent::kNotTried;
  std::vector<CrashGroup> crashes;
  codec::Nullable<std::string> kept_snapshot;
  codec::Nullable<std::string> kept_until;
  codec::Nullable<std::string> open_shell;
  std::vector<KeptAttempt> evidence;
  std::variant<model::Traffic, model::NoTraffic> network;
  model::Environment environment;
  std::optional<bool> reached;
  std::optional<std::string> reached_by;
  std::optional<std::string> matched;
  std::optional<std::string> error;
  std::optional<std::string> command;
  std::optional<Origin> origin;

  static void Annotate(codec::Notes<VersionReport>& about) {
    about.Name("TriageVersion");
    about(&VersionReport::conditions).About("What the hit rate holds under.");
    about(&VersionReport::reached).About("Whether the PoC got to the target.");
    about(&VersionReport::matched).About("What made the oracle hold in the first hit.");
    about(&VersionReport::command).About("The command that hit.");
    about(&VersionReport::origin).About("What the lab downloaded as this version.");
    about(&VersionReport::error).About("What the PoC died of.");
    about(&VersionReport::kept_snapshot).About("The VM of the first hit.");
    about(&VersionReport::network).About("Of the first hit, or else of the first attempt.");
  }
};
BOOST_DESCRIBE_STRUCT(VersionReport, (VersionSummary, Counts),
                      (series, conditions, notes, target_absent, crashes, kept_snapshot, kept_until,
                       open_shell, evidence, network, environment, reached, reached_by, matched,
                       error, command, origin))

enum class PatchResult { kFixes, kStillReproduces, kBreaksTarget, kInconclusive };
BOOST_DESCRIBE_ENUM(PatchResult, kFixes, kStillReproduces, kBreaksTarget, kInconclusive)

struct PatchReport {
  std::string name;
  std::string sha256;
  PatchResult result = PatchResult::kInconclusive;
  codec::Nullable<bool> healthy;
  std::string summary;
  std::optional<VersionReport> patched;

  static void Annotate(codec::Notes<PatchReport>& notes) {
    notes.Name("TriagePatch");
    notes.About("A fix that was tried on the newest version that reproduces.");
    notes(&PatchReport::sha256).Sha256();
    notes(&PatchReport::healthy)
        .About("Whether the patched target passes its health check, if it has one.");
  }
};
BOOST_DESCRIBE_STRUCT(PatchReport, (), (name, sha256, result, healthy, summary, patched))

struct EarlierReport {
  std::string job;
  std::string label;
  std::string created_at;
  bool same_poc = false;
  std::vector<std::string> same_crashes;  // Their signatures.
};
BOOST_DESCRIBE_STRUCT(EarlierReport, (), (job, label, created_at, same_poc, same_crashes))

struct Trace : model::TracedCommand {
  std::string version;
};
BOOST_DESCRIBE_STRUCT(Trace, (model::TracedCommand), (version))

struct FailedTrace : model::Coverage {
  std::string version;
};
BOOST_DESCRIBE_STRUCT(FailedTrace, (model::Coverage), (version))

using TracedAttempt = std::variant<Trace, FailedTrace>;

struct Report : model::Envelope {
  model::Environment environment;
  std::string id;
  codec::Nullable<std::string> cve;
  codec::Nullable<std::string> purl;
  PocInfo poc;
  Method method;
  std::vector<Range> ranges;
  std::vector<std::string> untested;
  std::vector<VersionReport> versions;
  codec::Nullable<TracedAttempt> behaviour;
  std::string manifest_sha256;
  std::optional<std::vector<std::string>> order;
  std::optional<std::string> repository;
  std::optional<std::map<std::string, std::string>> commits;
  std::optional<std::vector<std::string>> notes;
  std::optional<PatchReport> patch;
  std::optional<std::vector<EarlierReport>> earlier;

  // With the patched one last.
  [[nodiscard]] std::vector<const VersionReport*> TestedVersions() const;

  // Null unless an attempt was traced, and that worked.
  [[nodiscard]] const Trace* trace() const {
    return behaviour ? std::get_if<Trace>(&*behaviour) : nullptr;
  }

  static void Annotate(codec::Notes<Report>& about) {
    about.About("The report of a triage.");
    about(&Report::schema).OneOf({"blastcell/triage/1"});
    about(&Report::kind).OneOf({"triage"});
    about(&Report::untested).About("The versions that a bisection had no need to test.");
    about(&Report::order).About("With `untested`: all the versions, oldest first.");
    about(&Report::commits).About("With `repository`: the full hash of each version.");
    about(&Report::earlier).About("Up to 20 earlier triages with the same PoC or crash.");
    about(&Report::behaviour).About("What the PoC did in one more attempt, outside the counts.");
    about(&Report::manifest_sha256).Sha256();
  }
};
BOOST_DESCRIBE_STRUCT(Report, (model::Envelope),
                      (environment, id, cve, purl, poc, method, ranges, untested, versions,
                       behaviour, manifest_sha256, order, repository, commits, notes, patch,
                       earlier))

}  // namespace blastcell::triage

extern template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::triage::Report>();
