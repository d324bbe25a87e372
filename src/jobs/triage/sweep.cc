#include "jobs/triage/sweep.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "codec/codec.h"
#include "engine/templates/inputs.h"
#include "jobs/reuse.h"
#include "jobs/triage/bundle.h"
#include "jobs/triage/checkpoint.h"
#include "jobs/triage/earlier.h"
#include "jobs/triage/judge/bisect.h"
#include "jobs/triage/judge/statistics.h"
#include "jobs/triage/judge/version.h"
#include "jobs/triage/make_report.h"
#include "jobs/triage/output/publish.h"
#include "jobs/triage/target_parts.h"
#include "jobs/triage/target_steps.h"
#include "jobs/triage/traced_attempt.h"
#include "jobs/triage/version_tester.h"

namespace blastcell::triage {
namespace {

constexpr size_t kMaxPatchBytes = 16 << 20;

Expected<Path> PatchFile(const Options& options, const Path& inputs) {
  return templates::FindInput(inputs, {*options.patch, "the option `patch`"});
}

Expected<Spec> LoadSpec(const Options& options, const Path& inputs) {
  const templates::Node document = TRY(templates::ReadInputDocument(inputs, options.file));
  Spec spec = TRY(ParseSpec(document, inputs));
  for (const Line& file : spec.Files()) TRY(templates::FindInput(inputs, file));
  spec.attempts = options.attempts.value_or(spec.attempts);
  spec.bisect = spec.bisect || options.bisect;
  if (!options.patch) return spec;
  static const RE2 kDiff(R"((?m)^--- .*\n\+\+\+ .*\n@@ )", RE2::Latin1);
  const Path patch = TRY(PatchFile(options, inputs));
  if (!RE2::PartialMatch(TRY(ReadFile(patch, kMaxPatchBytes)), kDiff)) {
    return Fail(Fault::kBadInput,
                "the patch is not a unified diff, as `git diff` or `diff -u` writes");
  }
  TRY(Patched(spec, spec.versions.back(), patch));
  return spec;
}

class Sweep {
 public:
  Sweep(const SweepContext& context, const Checkpoint& checkpoint)
      : context_(context),
        checkpoint_(checkpoint),
        store_(checkpoint.folder(), context.job.scratch) {
    for (const VersionSpec& each : context.spec.versions) evidence_.push_back({each.version});
  }

  // Two versions that are the same cannot both be what their names say.
  Status SetTwinsAside() {
    twins_ = TRY(FindTwins(context_.spec));
    return {};
  }

  void TestAll() {
    for (size_t i = 0; i < evidence_.size(); ++i)
      Test(context_.spec.versions[i], evidence_[i], context_.spec.attempts);
  }

  void TestByBisection() {
    std::vector<VersionResult> results(evidence_.size());
    while (const auto step = Bisect(results, context_.spec.attempts)) {
      if (context_.job.request() != model::Request::kNone) return;
      const auto tested =
          std::ranges::count_if(results, [](const auto& each) { return each.result.has_value(); });
      if (std::cmp_greater_equal(tested, kMaxVersions) && !results[step->index].result) return;
      Test(context_.spec.versions[step->index], evidence_[step->index], step->attempts);
      results[step->index] = JudgeVersion(evidence_[step->index]);
    }
  }

  // On the newest version that reproduces.
  Status TryPatch(const Path& file, Report& report) {
    const Spec& spec = context_.spec;
    const PatchReport patch{ValidUtf8(file.filename().native()), TRY(Sha256OfFile(file))};
    for (size_t i = evidence_.size(); i-- > 0;) {
      const VersionResult before = JudgeVersion(evidence_[i]);
      if (before.result != Result::kReproduced) continue;
      const VersionSpec version = TRY(Patched(spec, spec.versions[i], file));
      VersionEvidence evidence{version.version};
      const double rate = static_cast<double>(before.hits) / static_cast<double>(before.attempts);
      Test(version, evidence, std::max<uint64_t>(spec.attempts, AttemptsToSee(rate)));
      AddPatch(report, patch, spec, &version, &evidence);
      return {};
    }
    AddPatch(report, patch, spec, nullptr, nullptr);
    return {};
  }

  // The PoC once more, under the tracer.
  [[nodiscard]] std::optional<TracedAttempt> TraceOnce() const {
    const VersionSpec* version = WorthTracing();
    if (version == nullptr || !context_.spec.trace) return std::nullopt;
    const bool at_hand = spare_ && &spare_->version == version;
    return TraceOneAttempt(context_, *version, at_hand ? &*spare_ : nullptr);
  }

  [[nodiscard]] const std::vector<VersionEvidence>& evidence() const { return evidence_; }
  [[nodiscard]] const EvidenceStore& store() const { return store_; }

 private:
  // The first version that the PoC hit, or else the last tested.
  [[nodiscard]] const VersionSpec* WorthTracing() const {
    const VersionSpec* chosen = nullptr;
    for (size_t i = 0; i < evidence_.size(); ++i) {
      if (PassedControl(evidence_[i])) chosen = &context_.spec.versions[i];
      if (DecidingSeries(evidence_[i]).hits > 0) break;
    }
    return chosen;
  }

  void Save(const VersionEvidence& evidence) const {
    // A later job would take these counts for undisturbed ones.
    const auto guests = context_.job.lab.GuestsOf(context_.job.id);
    if (guests && !guests->visitors().empty()) return;
    const Status saved = checkpoint_.Save(evidence);
    if (!saved) context_.job.progress("cannot save a checkpoint: " + saved.error().message);
  }

  void Test(const VersionSpec& version, VersionEvidence& evidence, uint64_t attempts) {
    const jobs::Context& job = context_.job;
    if (const auto twin = twins_.find(version.version); twin != twins_.end()) {
      evidence.mistake =
          Cat("it has the same files and settings as ", twin->second,
              "; check where [target] has {version}",
              context_.spec.source.request.kind == SourceKind::kFile && !context_.spec.purl.empty()
                  ? ", or set install = true there to get the purl's versions"
                  : "");
      return;
    }
    if (evidence.generation.empty()) {
      evidence = checkpoint_.Load(version.version);
      if (const uint64_t done = DecidingSeries(evidence).attempts; done > 0) {
        job.Tell({.text = Cat(version.version, ": resuming after ", done, " attempts"),
                  .number = done,
                  .total = attempts});
      }
    }
    if (job.request() != model::Request::kNone) {
      evidence.ended_on_request = true;
      return;
    }
    VersionTester tester(context_, version, store_, evidence, [&] { Save(evidence); });
    tester.Run(attempts);
    if (tester.prepared() && WorthTracing() == &version) spare_.emplace(*tester.prepared());
    if (job.cancelled()) return;
    job.progress(Cat(version.version, ": ", Sentence(evidence, JudgeVersion(evidence))));
  }

  const SweepContext& context_;
  const Checkpoint& checkpoint_;
  EvidenceStore store_;
  std::vector<VersionEvidence> evidence_;
  std::map<std::string, std::string> twins_;
  std::optional<PreparedVersion> spare_;  // Saves the traced attempt from preparing it again.
};

template <typename Work>
auto WithSweepContext(const Options& options, jobs::Context& job, const Work& work)
    -> std::invoke_result_t<Work, const SweepContext&> {
  const Spec spec = TRY(LoadSpec(options, job.inputs));
  const TempFolder scratch = TRY(TempFolder::Create(job.scratch));
  const Poc poc = TRY(PreparePoc(spec, job.inputs, scratch.path() / "poc"));
  const jobs::Clock clock = TRY(jobs::Clock::Parse(options.clock));
  const network::Settings network = TRY(options.NetworkSettings());
  return work(SweepContext{job, spec, poc, network, clock});
}

// An interrupted sweep goes on only in the same lab, and on the same templates.
Expected<std::string> CheckpointKey(const Options& options, const SweepContext& context) {
  const jobs::Context& job = context.job;
  std::string key = jobs::LabStamp(job.settings);
  if (key.empty()) key = job.id;
  // A template that does not exist is a mistake in the file, not a result for each version.
  for (const VersionSpec& each : context.spec.versions) {
    const auto parent = job.catalog.Resolve(each.target.parent.text, job.progress);
    if (!parent) return Within(each.target.parent.where, parent.error());
    key += (*parent)->id;
  }
  if (!context.spec.peer.empty()) {
    const sandbox::SnapshotPtr peer = TRY(job.catalog.Resolve(context.spec.peer, job.progress));
    key += peer->id;
  }
  key += TRY(templates::HashTree(job.inputs));
  return key + codec::Encode(options);
}

Expected<Report> SweepAndReport(const Options& options, const SweepContext& context) {
  const jobs::Context& job = context.job;
  const std::string key = TRY(CheckpointKey(options, context));
  const Checkpoint checkpoint = TRY(Checkpoint::Open(job.settings.home, key, job.work / "sweep"));
  Sweep sweep(context, checkpoint);
  TRY(sweep.SetTwinsAside());
  context.spec.bisect ? sweep.TestByBisection() : sweep.TestAll();
  const bool ended = job.request() != model::Request::kNone;
  std::optional<TracedAttempt> traced = ended ? std::nullopt : sweep.TraceOnce();
  TRY(job.CheckCancelled());

  Report report = MakeReport(context.spec, context.poc, sweep.evidence(),
                             context.spec.bisect ? Search::kBisect : Search::kSweep);
  if (options.patch) TRY(sweep.TryPatch(TRY(PatchFile(options, job.inputs)), report));
  TRY(job.CheckCancelled());
  if (ended) report.MarkIncomplete(kEndedOnRequest);
  AddEarlierReports(report, job);
  report.method.rerun = RerunCommand(options);
  if (const Status kept = WriteBundle(options, job.inputs, job.output / kBundleFolder); !kept) {
    report.MarkIncomplete("the inputs are missing from the evidence: " + kept.error().message);
  }
  if (traced) AddTracedAttempt(report, std::move(*traced));
  TRY(Publish(report, context.poc, sweep.store(), job.output));
  checkpoint.Discard();
  return report;
}

}  // namespace

Status CheckSweep(const Options& options, const Path& inputs) {
  TRY(jobs::Clock::Parse(options.clock));
  TRY(options.NetworkSettings());
  return LoadSpec(options, inputs).map([](const Spec&) {});
}

Expected<Report> RunSweep(const Options& options, jobs::Context& context) {
  return WithSweepContext(
      options, context, [&](const SweepContext& sweep) { return SweepAndReport(options, sweep); });
}

Status AssistSweep(const Options& options, jobs::Context& context, const std::string& brief,
                   const jobs::TaskLoop& task_loop) {
  return WithSweepContext(options, context, [&](const SweepContext& sweep) {
    return VersionTester::Assist(sweep, brief, task_loop);
  });
}

}  // namespace blastcell::triage
