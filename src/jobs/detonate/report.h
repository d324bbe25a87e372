#pragma once
#include <span>

#include "base/expected.h"
#include "jobs/detonate/judge/verdict.h"
#include "jobs/detonate/static_facts.h"
#include "model/behaviour.h"
#include "model/flow.h"
#include "model/traffic.h"

namespace blastcell::detonate {

inline constexpr char kJobName[] = "detonation";

struct SampleInfo {
  std::string name;
  uint64_t size = 0;
  std::string md5;
  std::string sha1;
  std::string sha256;
  SampleType type = SampleType::kScript;
  codec::Nullable<std::string> arch;
  codec::Nullable<std::string> language;
  std::vector<std::string> adjustments;
  std::optional<std::string> path;
  std::optional<std::string> description;

  static void Annotate(codec::Notes<SampleInfo>& notes);
};
BOOST_DESCRIBE_STRUCT(SampleInfo, (),
                      (name, size, md5, sha1, sha256, type, arch, language, adjustments, path,
                       description))

enum class TierUsed { kFast, kDeep };
BOOST_DESCRIBE_ENUM(TierUsed, kFast, kDeep)

struct Environment : model::Environment {
  std::optional<TierUsed> tier;
  std::optional<std::string> user;
  std::optional<int64_t> timeout_ms;
  std::optional<int64_t> window_ms;
  std::optional<bool> skip_sleeps;
  std::optional<uint32_t> seed;
  std::optional<std::string> hostname;
  std::optional<std::string> mac;
  std::optional<std::string> machine_id;
  std::optional<std::string> volume_serial;
  std::optional<int64_t> waited_ms;
  std::optional<bool> drawn;

  static void Annotate(codec::Notes<Environment>& notes);
};
BOOST_DESCRIBE_STRUCT(Environment, (model::Environment),
                      (tier, user, timeout_ms, window_ms, skip_sleeps, seed, hostname, mac,
                       machine_id, volume_serial, waited_ms, drawn))

enum class IocType { kSha256, kDomain, kUrl, kIpv4, kIpv6, kEmail };
BOOST_DESCRIBE_ENUM(IocType, kSha256, kDomain, kUrl, kIpv4, kIpv6, kEmail)

// An indicator of compromise.
struct Ioc {
  IocType type = IocType::kSha256;
  std::string value;
  std::string context;
  std::optional<bool> detect;
  std::optional<std::string> member;

  static void Annotate(codec::Notes<Ioc>& notes) {
    notes(&Ioc::detect).About("It is particular to a sample with findings, so worth an alert.");
    notes(&Ioc::member).About("The member of the archive whose run showed it.");
  }
};
BOOST_DESCRIBE_STRUCT(Ioc, (), (type, value, context, detect, member))

struct TraceCounts {
  uint64_t events = 0;
  uint64_t lost = 0;  // The guest's buffer was full.
  uint64_t cut = 0;   // Past our caps.
  int64_t skipped_ms = 0;
};
BOOST_DESCRIBE_STRUCT(TraceCounts, (), (events, lost, cut, skipped_ms))

// A member, a phase, a script or a dependency that was not run.
struct NotRun {
  std::string what;
  std::string why;
  std::optional<std::string> path;
  std::optional<std::string> sha256;
  std::optional<std::string> reason;

  static void Annotate(codec::Notes<NotRun>& notes) {
    notes(&NotRun::what).Defaulted();
    notes(&NotRun::why).Defaulted();
    notes(&NotRun::path).About("Of a member.");
    notes(&NotRun::sha256).Sha256();
    notes(&NotRun::reason).About("A report of 0.1.0 has this in place of `what` and `why`.");
  }
};
BOOST_DESCRIBE_STRUCT(NotRun, (), (what, why, path, sha256, reason))

struct PackageInfo {
  std::string name;
  std::string version;
};
BOOST_DESCRIBE_STRUCT(PackageInfo, (), (name, version))

struct UnusedRule {
  std::string file;
  std::string id;
  std::string reason;
};
BOOST_DESCRIBE_STRUCT(UnusedRule, (), (file, id, reason))

struct SigmaUse {
  uint64_t loaded = 0;
  std::vector<UnusedRule> unsupported;
};
BOOST_DESCRIBE_STRUCT(SigmaUse, (), (loaded, unsupported))

struct ProcessMemory {
  int process = 0;
  std::string stored;
  uint64_t size = 0;
};
BOOST_DESCRIBE_STRUCT(ProcessMemory, (), (process, stored, size))

// The texts are names of files of the evidence.
struct Memory {
  std::optional<std::string> image;
  std::optional<std::string> symbols;
  std::optional<std::vector<ProcessMemory>> processes;
};
BOOST_DESCRIBE_STRUCT(Memory, (), (image, symbols, processes))

struct RebootRun {
  model::RunEnding ending = model::RunEnding::kNotStarted;
  int64_t duration_ms = 0;
};
BOOST_DESCRIBE_STRUCT(RebootRun, (), (ending, duration_ms))

struct BranchInfo {
  std::string name;
  std::string setup;
  std::optional<std::string> requested_by;

  static void Annotate(codec::Notes<BranchInfo>& notes) {
    notes(&BranchInfo::requested_by).About("The key that asked for it during the run.");
  }
};
BOOST_DESCRIBE_STRUCT(BranchInfo, (), (name, setup, requested_by))

struct Differences {
  std::vector<std::string> only_here;
  std::vector<std::string> only_in_main;
};
BOOST_DESCRIBE_STRUCT(Differences, (), (only_here, only_in_main))

struct DecoyDatabase {
  std::string host;
  model::Environment environment;
};
BOOST_DESCRIBE_STRUCT(DecoyDatabase, (), (host, environment))

struct Report : model::Envelope, Judgement, model::Behaviour {
  Environment environment;
  SampleInfo sample;
  std::optional<StaticFacts> static_;
  std::optional<std::vector<NotRun>> not_run;
  std::optional<std::vector<std::string>> summary;
  std::optional<std::vector<model::Flow>> flows;
  std::vector<std::string> notes;
  std::vector<Ioc> iocs;
  std::variant<model::Traffic, model::NoTraffic> network =
      model::NoTraffic();  // Read it with traffic().
  std::optional<TraceCounts> trace;
  std::optional<SigmaUse> sigma;
  std::optional<Memory> memory;
  std::optional<RebootRun> reboot;
  std::optional<DecoyDatabase> database;
  std::optional<std::string> kept_sandbox;

  // For an archive or a mail.
  std::optional<SampleInfo> container;
  std::optional<std::vector<Report>> members;
  std::optional<std::vector<Document>> documents;

  // For a package.
  std::optional<PackageInfo> package;
  std::optional<std::vector<Report>> phases;
  codec::Boxed<Report> against;

  // For a run that forked, or that ran again under other conditions.
  std::optional<int64_t> forked_at_ms;
  std::optional<std::vector<Report>> branches;
  std::optional<std::string> escalation;
  codec::Boxed<Report> first_run;

  // For a report within a report.
  std::optional<std::string> folder;
  std::optional<std::string> phase;
  std::optional<std::string> condition;
  std::optional<BranchInfo> branch;
  std::optional<Differences> differences;

  static Report Of(SampleInfo sample);  // Made now, and saying nothing else yet.
  void AddNote(std::string_view note);
  // A failure makes the report incomplete, since the rest of the evidence is still worth having.
  bool Tolerate(const std::string& what, const Status& done);
  void AddNotRun(NotRun part);
  [[nodiscard]] bool HasRun() const {
    return environment.timeout_ms && !members && !phases;
  }                                                     // Of its own.
  [[nodiscard]] const model::Traffic& traffic() const;  // Empty if none was recorded.
  // From those, its status and its signatures. The summary and the indicators follow the verdict.
  void SetVerdict(const std::vector<Doubt>& doubts);
  // These three are empty if it has none.
  [[nodiscard]] std::span<const Report> Members() const;
  [[nodiscard]] std::span<const Report> Phases() const;
  [[nodiscard]] std::span<const Report> Branches() const;
  // The reports directly within this one: its first run, members, phases and branches, and the
  // earlier release.
  [[nodiscard]] std::vector<const Report*> Parts() const;
  std::vector<Report*> Parts();
  [[nodiscard]] std::vector<const Report*> WithAllParts() const;  // Itself first, and at any depth.

  static void Annotate(codec::Notes<Report>& notes);
};
BOOST_DESCRIBE_STRUCT(Report, (model::Envelope, Judgement, model::Behaviour),
                      (environment, sample, static_, not_run, summary, flows, notes, iocs, network,
                       trace, sigma, memory, reboot, database, kept_sandbox, container, members,
                       documents, package, phases, against, forked_at_ms, branches, escalation,
                       first_run, folder, phase, condition, branch, differences))

// A report that is not judged yet.
struct Draft {
  Report report;
  std::vector<Doubt> doubts;

  // For a part that could have done something, and so rules out `no_findings`.
  void LeaveOut(NotRun part, std::string suggestion);
};

}  // namespace blastcell::detonate

extern template const blastcell::codec::Type&
blastcell::codec::TypeOf<blastcell::detonate::Report>();
