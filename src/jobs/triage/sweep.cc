#include "jobs/triage/sweep.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "engine/templates/inputs.h"
#include "jobs/known_options.h"
#include "jobs/options.h"
#include "jobs/reuse.h"
#include "jobs/triage/behaviour.h"
#include "jobs/triage/checkpoint.h"
#include "jobs/triage/publish.h"
#include "jobs/triage/report.h"
#include "jobs/triage/trial.h"
#include "report/envelope.h"

namespace blastcell::triage {
namespace {

Expected<Spec> LoadSpec(const Json& options, const Path& inputs) {
  const templates::Node document = TRY(templates::ReadInputDocument(inputs, Text(options, "file")));
  Spec spec = TRY(ParseSpec(document, inputs));
  for (const Line& file : spec.Files()) TRY(templates::FindInput(inputs, file));
  if (!Member(options, "attempts").is_null()) spec.attempts = Integer(options, "attempts");
  if (spec.attempts < 1 || spec.attempts > kMaxAttempts) {
    return Fail(Fault::kBadInput, "`attempts` must be a whole number from 1 to ", kMaxAttempts);
  }
  return spec;
}

class Sweep {
 public:
  Sweep(const Setting& setting, const Checkpoint& checkpoint)
      : setting_(setting),
        checkpoint_(checkpoint),
        locker_(checkpoint.folder(), setting.context.scratch) {
    for (const Case& what : setting.spec.cases) findings_.push_back({what.version});
  }

  void TestAll() {
    for (size_t i = 0; i < findings_.size(); ++i) Test(i, setting_.spec.attempts);
  }

  void TestByBisection() {
    while (const auto step = Bisect(ProbesOf(findings_), setting_.spec.attempts)) {
      if (setting_.context.request() != model::Request::kNone) return;
      Test(step->index, step->attempts);
    }
  }

  // The PoC once more, under the tracer.
  Json Observe() const {
    const Case* what = WorthTracing();
    if (what == nullptr || !setting_.spec.trace) return nullptr;
    return TraceOneAttempt(setting_, *what, spare_ && &spare_->what == what ? &*spare_ : nullptr);
  }

  [[nodiscard]] const std::vector<Findings>& findings() const { return findings_; }
  [[nodiscard]] const Locker& locker() const { return locker_; }

 private:
  // The first version that the PoC hit, or else the last tested.
  [[nodiscard]] const Case* WorthTracing() const {
    const Case* chosen = nullptr;
    for (size_t i = 0; i < findings_.size(); ++i) {
      if (findings_[i].controlled) chosen = &setting_.spec.cases[i];
      if (findings_[i].Deciding().hits > 0) break;
    }
    return chosen;
  }

  void Test(size_t index, uint64_t attempts) {
    const Case& what = setting_.spec.cases[index];
    const Progress& progress = setting_.context.progress;
    Findings& findings = findings_[index];
    if (findings.generation.empty()) {
      findings = checkpoint_.Load(what.version);
      if (const uint64_t done = findings.Deciding().attempts; done > 0) {
        progress(Cat(what.version, ": resuming after ", done, " attempts"));
      }
    }
    if (setting_.context.request() != model::Request::kNone) {
      findings.cut_short = kEndedOnRequest;
      return;
    }
    Trial trial(setting_, what, locker_, findings, [&] {
      // A later job would take these counts for undisturbed ones.
      const auto guests = setting_.context.lab.GuestsOf(setting_.context.id);
      if (guests && !guests->visitors().empty()) return;
      const Status saved = checkpoint_.Save(findings);
      if (!saved) progress("cannot save a checkpoint: " + saved.error().message);
    });
    trial.Run(attempts);
    if (trial.rig() && WorthTracing() == &what) spare_.emplace(*trial.rig());
    progress(Cat(what.version, ": ", Sentence(findings)));
  }

  const Setting& setting_;
  const Checkpoint& checkpoint_;
  Locker locker_;
  std::vector<Findings> findings_;
  std::optional<Rig> spare_;  // Saves the traced attempt from arming its version again.
};

template <typename Work>
auto WithSetting(jobs::Context& context, Work work) -> std::invoke_result_t<Work, const Setting&> {
  const Spec spec = TRY(LoadSpec(context.options, context.inputs));
  const TempFolder scratch = TRY(TempFolder::Create(context.scratch));
  const Poc poc = TRY(PreparePoc(spec, context.inputs, scratch.path() / "poc"));
  const jobs::Clock clock = TRY(jobs::Clock::FromOptions(context.options));
  const network::Settings network = TRY(jobs::NetworkSettings(context.options));
  const Setting setting{context, spec, poc, network, clock};
  return work(setting);
}

Expected<Json> SweepAndReport(const Setting& setting) {
  jobs::Context& context = setting.context;
  const Spec& spec = setting.spec;
  const Poc& poc = setting.poc;
  // An interrupted sweep goes on only in the same lab, and on the same templates.
  std::string key = jobs::LabStamp(context.settings);
  if (key.empty()) key = context.id;
  // A template that does not exist is a mistake in the file, not a result for each version.
  for (const Case& what : spec.cases) {
    const auto parent = context.catalog.Resolve(what.target.parent.text, context.progress);
    if (!parent) return Within(what.target.parent.where, parent.error());
    key += (*parent)->id;
  }
  if (!spec.peer.empty()) key += TRY(context.catalog.Resolve(spec.peer, context.progress))->id;

  key += TRY(templates::HashTree(context.inputs)) + Dump(context.options);
  const Checkpoint checkpoint =
      TRY(Checkpoint::Open(context.settings.home, key, context.work / "sweep"));
  Sweep sweep(setting, checkpoint);
  const bool bisect = Flag(context.options, "bisect");
  bisect ? sweep.TestByBisection() : sweep.TestAll();
  const bool ended = context.request() != model::Request::kNone;
  const Json behaviour = ended ? Json() : sweep.Observe();
  if (setting.Cancelled()) return Fail(Fault::kConflict, "cancelled");

  std::vector<Findings> findings = sweep.findings();
  DoubtUnprovenPoc(findings);
  Json report = MakeReport(spec, poc, findings, bisect);
  report["behaviour"] = behaviour;
  if (ended) report::MarkIncomplete(report, kEndedOnRequest);
  for (const std::string& problem : Texts(behaviour, "problems")) {
    report::MarkIncomplete(report, "the traced attempt: " + problem);
  }
  TRY(Publish(report, poc, sweep.locker(), context.output));
  checkpoint.Discard();
  return report;
}

}  // namespace

Status CheckSweep(const Json& options, const Path& inputs) {
  TRY(jobs::CheckOptions("triage", options));
  TRY(jobs::Clock::FromOptions(options));
  TRY(jobs::NetworkSettings(options));
  return LoadSpec(options, inputs).map([](const Spec&) {});
}

Expected<Json> RunSweep(jobs::Context& context) { return WithSetting(context, SweepAndReport); }

Status AssistSweep(jobs::Context& context, const std::string& brief,
                   const jobs::TaskLoop& task_loop) {
  return WithSetting(
      context, [&](const Setting& setting) { return Trial::Assist(setting, brief, task_loop); });
}

void MarkDisturbed(Json& report, const std::string& problem) {
  report::MarkIncomplete(report, problem);
  const std::string cause = ValidUtf8(problem);
  for (Json& version : report["versions"]) {
    version.update(
        {{"result", "inconclusive"}, {"cause", cause}, {"summary", "inconclusive: " + cause}});
  }
  report["ranges"] = Json::array();
}

Status RewriteExports(Json& report, const Path& output) { return WriteExports(report, output); }

}  // namespace blastcell::triage
