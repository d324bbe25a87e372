#include "jobs/replay/replay.h"

#include <algorithm>

#include "base/text.h"
#include "jobs/job.h"
#include "jobs/replay/pinned_catalog.h"
#include "jobs/stored_options.h"

namespace blastcell::replay {
namespace {

using codec::Any;
using jobs::Kind;
using jobs::Kinds;
using jobs::ReportPtr;

Expected<const Kind*> Replayable(const Kinds& kinds, const std::string& name) {
  const Expected<const Kind*> kind = jobs::FindKind(kinds, name);
  if (kind && (*kind)->can_be_replayed) return *kind;
  return Fail(Fault::kBadInput, "a job of the kind '", Printable(name.substr(0, 100)),
              "' cannot be replayed");
}

std::vector<std::string> Without(std::vector<std::string> all, std::vector<std::string> some) {
  std::ranges::sort(all);
  std::ranges::sort(some);
  std::vector<std::string> rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

Status Check(const Kinds& kinds, const Any& sent, const Path& inputs) {
  const Options options = TRY(codec::Decode<Options>(sent.json, "options"));
  const Kind* kind = TRY(Replayable(kinds, options.kind));
  return kind->check(options.options, inputs);
}

// Has the catalog's names stand for these generations. Returns a note for each that had to change.
Expected<std::vector<std::string>> PinAll(const std::vector<std::string>& generations,
                                          const jobs::Context& context, PinnedCatalog& catalog) {
  std::vector<std::string> notes;
  for (const std::string& generation : generations) {
    const templates::Stage stage = TRY(context.catalog.Revive(generation, context.watcher()));
    catalog.Pin(stage);
    if (stage.snapshot->id == generation) continue;
    notes.push_back(Cat("generation ", generation, " of ", stage.snapshot->lineage.template_name,
                        " cannot be restored by this VMM, so its disk was booted afresh"));
    context.progress(notes.back());
  }
  return notes;
}

Expected<ReportPtr> Run(const Kinds& kinds, const Any& stored, jobs::Context& context) {
  const Options options = TRY(jobs::ReadStoredOptions<Options>(stored));
  const Kind* kind = TRY(Replayable(kinds, options.kind));
  PinnedCatalog catalog(context.catalog);
  const std::vector<std::string> notes = TRY(PinAll(options.generations, context, catalog));
  jobs::Context pinned({context.lab, catalog, context.snapshots, context.settings,
                        context.certificate, context.scratch},
                       context);
  pinned.workers = nullptr;  // Another worker would not use the same generations.
  ReportPtr report = TRY(kind->run(options.options, pinned));
  const std::vector<std::string> facts = report->Facts();
  model::Comparison comparison{.of = options.of,
                               .job_kind = kind->name,
                               .only_before = Without(options.facts, facts),
                               .only_now = Without(facts, options.facts),
                               .notes = notes};
  comparison.same = comparison.only_before.empty() && comparison.only_now.empty();
  report->envelope().replay = std::move(comparison);
  return report;
}

bool ReachesRealHosts(const Kinds& kinds, const Any& stored) {
  const Options options = jobs::ReadStoredOptions<Options>(stored).value_or(Options());
  const Expected<const Kind*> kind = Replayable(kinds, options.kind);
  return !kind || (*kind)->reaches_real_hosts(options.options);
}

// By every kind's rule, so that none is shown when the options name no kind.
bool EraseSecrets(const Kinds& kinds, Any& stored) {
  const Options before = jobs::ReadStoredOptions<Options>(stored).value_or(Options());
  Options after = before;
  bool had_some = false;
  for (const Kind& kind : kinds) had_some = kind.erase_secrets(after.options) || had_some;
  stored = jobs::WithChanges(stored, codec::ViewOf(before), codec::ViewOf(after));
  return had_some;
}

Expected<ReportPtr> ReadReport(const Kinds& kinds, std::string_view text) {
  const auto envelope = TRY(codec::Decode<model::Envelope>(text, "report", codec::Unknown::kSkip));
  if (!envelope.replay) return Fail(Fault::kBadInput, "report needs 'replay'");
  const Kind* kind = TRY(Replayable(kinds, envelope.replay->job_kind));
  return kind->read_report(text);
}

}  // namespace

void Options::Annotate(codec::Notes<Options>& notes) {
  notes.HasDefaults();
  notes(&Options::of).About("The job that it repeats.");
  notes(&Options::kind).About("That job's kind.");
  notes(&Options::options).About("That job's options, with what its run left to chance filled in.");
  notes(&Options::generations).About("The generations of the templates that it ran on.");
  notes(&Options::facts).About("What its report says, to compare the new one with.");
}

Expected<Options> OptionsFor(const Kinds& kinds, const model::Job& job, std::string_view report) {
  if (!job.options) {
    return Fail(Fault::kBadInput, "this key may not see the job's options, which a replay needs");
  }
  Options original{.kind = job.kind, .options = *job.options};
  if (job.kind == kName) original = TRY(jobs::ReadStoredOptions<Options>(*job.options));
  const Kind* kind = TRY(Replayable(kinds, original.kind));
  const Expected<ReportPtr> read = kind->read_report(report);
  if (!read) return Within("there is no way to compare the job's report", read.error());
  if (const std::string& schema = (*read)->envelope().schema; !schema.ends_with("/1")) {
    return Fail(Fault::kBadInput, "there is no way to compare a report of the shape '",
                Printable(schema), "'");
  }
  Any pinned = TRY((*read)->Pin(original.options));
  return Options{.of = job.id,
                 .kind = kind->name,
                 .options = std::move(pinned),
                 .generations = job.generations.value_or(std::vector<std::string>()),
                 .facts = (*read)->Facts()};
}

Kind KindFor(Kinds kinds) {
  const auto all = std::make_shared<const Kinds>(std::move(kinds));
  Kind kind{.name = kName, .options_type = &codec::TypeOf<Options>};
  kind.check = [all](const Any& sent, const Path& inputs) { return Check(*all, sent, inputs); };
  kind.run = [all](const Any& stored, jobs::Context& context) {
    return Run(*all, stored, context);
  };
  kind.assist = [](const Any&, jobs::Context&, const std::string&, const jobs::TaskLoop&) {
    return Status(Fail(Fault::kLab, "a replay runs on one worker"));
  };
  kind.templates = [](const Any&) { return std::nullopt; };
  kind.reaches_real_hosts = [all](const Any& stored) { return ReachesRealHosts(*all, stored); };
  kind.erase_secrets = [all](Any& stored) { return EraseSecrets(*all, stored); };
  kind.read_report = [all](std::string_view text) { return ReadReport(*all, text); };
  kind.is_report_file = [all](std::string_view name) {
    return std::ranges::any_of(*all, [&](const Kind& other) { return other.is_report_file(name); });
  };
  return kind;
}

}  // namespace blastcell::replay
