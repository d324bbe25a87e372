#include "jobs/replay/replay.h"

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "jobs/known_options.h"
#include "jobs/replay/facts.h"

namespace blastcell::replay {
namespace {

using templates::Stage;
using templates::Watcher;

// A catalog in which some names stand for recorded generations, and which changes nothing.
class Pinned final : public templates::Catalog {
 public:
  explicit Pinned(Catalog& real) : real_(real) {}
  void Pin(const Stage& stage) { pins_[stage.snapshot->lineage.template_name] = stage; }

  Expected<sandbox::SnapshotPtr> Resolve(const std::string& name,
                                         const Progress& progress) override {
    const auto pin = pins_.find(Lower(name));
    return pin != pins_.end() ? pin->second.snapshot : real_.Resolve(name, progress);
  }
  Expected<Stage> Bake(const templates::Recipe& recipe, const Watcher& watcher) override {
    const auto pin = pins_.find(recipe.name);
    return pin != pins_.end() ? pin->second : real_.Bake(recipe, watcher);
  }
  Expected<Stage> Revive(const std::string& generation, const Watcher& watcher) override {
    return real_.Revive(generation, watcher);
  }
  Expected<std::vector<templates::TemplateInfo>> List() override { return real_.List(); }
  Expected<Stage> Build(const templates::Recipe&, const Watcher&) override { return Refusal(); }
  Status Export(const std::string& name, const Sink& sink) override {
    return real_.Export(name, sink);
  }
  Expected<std::string> Import(const Source&, const Watcher&) override { return Refusal(); }
  Status Remove(const std::string&) override { return Refusal(); }
  Status Prune(const std::vector<std::string>&) override { return Refusal(); }

 private:
  static Failure Refusal() { return Fail(Fault::kBadInput, "a replay changes no template"); }
  Catalog& real_;
  std::map<std::string, Stage> pins_;
};

std::vector<std::string> Without(std::vector<std::string> all, std::vector<std::string> some) {
  std::ranges::sort(all);
  std::ranges::sort(some);
  std::vector<std::string> rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

}  // namespace

Expected<Json> OptionsFor(const Json& job, const Json& report) {
  const bool again = Text(job, "kind") == "replay";
  const Json& original = again ? Member(job, "options") : job;
  if (Text(original, "kind") == "template") {
    return Fail(Fault::kBadInput, "a template's build has nothing to replay");
  }
  if (!job.contains("options")) {
    return Fail(Fault::kBadInput, "this key may not see the job's options, which a replay needs");
  }
  Json options = jobs::KnownOptions(Text(original, "kind"), Member(original, "options"));
  const std::string clock = Text(Member(report, "environment"), "clock_start");
  if (!clock.empty()) options["clock"] = clock;
  const Json& seed = Member(Member(report, "environment"), "seed");
  if (Text(report, "kind") == "detonation" && !seed.is_null()) options["seed"] = seed;
  const std::vector<std::string> facts = TRY(FactsOf(report));
  return Json{{"of", Text(job, "id")},
              {"kind", Text(original, "kind")},
              {"options", options},
              {"generations", Texts(job, "generations")},
              {"facts", facts}};
}

Expected<Json> Run(const jobs::Kind& kind, jobs::Context& context) {
  const Watcher watcher{context.progress,
                        [&] { return context.request() == model::Request::kCancel; }};
  Pinned catalog(context.catalog);
  std::vector<std::string> notes;
  for (const std::string& generation : Texts(context.options, "generations")) {
    const Stage stage = TRY(context.catalog.Revive(generation, watcher));
    catalog.Pin(stage);
    if (stage.snapshot->id == generation) continue;
    notes.push_back(Cat("generation ", generation, " of ", stage.snapshot->lineage.template_name,
                        " cannot be restored by this VMM, so its disk was booted afresh"));
    context.progress(notes.back());
  }
  jobs::Context inner{.lab = context.lab,
                      .catalog = catalog,
                      .snapshots = context.snapshots,
                      .settings = context.settings,
                      .certificate = context.certificate,
                      .scratch = context.scratch,
                      .id = context.id,
                      .options = Member(context.options, "options"),
                      .inputs = context.inputs,
                      .work = context.work,
                      .output = context.output,
                      .progress = context.progress,
                      .request = context.request};
  Json report = TRY(kind.run(inner));
  const std::vector<std::string> before = Texts(context.options, "facts");
  const std::vector<std::string> now = TRY(FactsOf(report));
  const std::vector<std::string> gone = Without(before, now), added = Without(now, before);
  report["replay"] = {{"of", Text(context.options, "of")},
                      {"job_kind", kind.name},
                      {"same", gone.empty() && added.empty()},
                      {"only_before", gone},
                      {"only_now", added},
                      {"notes", notes}};
  return report;
}

}  // namespace blastcell::replay
