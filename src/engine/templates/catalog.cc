#include "engine/templates/catalog.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "engine/templates/base.h"
#include "engine/templates/built_in.h"
#include "engine/templates/plan.h"
#include "engine/templates/records.h"
#include "engine/templates/transfer.h"

namespace blastcell::templates {
namespace {

class StoredCatalog final : public Catalog {
 public:
  explicit StoredCatalog(BuildContext context) : context_(std::move(context)) {}

  Expected<sandbox::SnapshotPtr> Resolve(const std::string& name,
                                         const Progress& progress) override {
    return Current(Lower(name), {progress}).map([](const Stage& stage) { return stage.snapshot; });
  }

  Expected<Stage> Bake(const Recipe& recipe, const Watcher& watcher) override {
    return TakeSteps(recipe, watcher, Renew::kNo);
  }

  Expected<Stage> Build(const Recipe& recipe, const Watcher& watcher) override {
    if (IsBuiltIn(recipe.name)) {
      return Fail(Fault::kBadInput, recipe.name, " is a built-in template; choose another name");
    }
    return NameAfter(recipe, TRY(Bake(recipe, watcher)));
  }

  Expected<Stage> Refresh(const Recipe& recipe, const Watcher& watcher) override {
    // All downloads come first, so that a failed one costs no template.
    const bool built_in = IsBuiltIn(recipe.name);
    TRY(built_in ? FetchBuiltIn(recipe.name, watcher.progress, Renew::kYes)
                 : Fetch(recipe, watcher.progress, Renew::kYes));
    if (built_in || IsBuiltIn(recipe.parent.text)) TRY(RenewBase(watcher));
    if (built_in) return Current(recipe.name, watcher);
    return NameAfter(recipe, TRY(TakeSteps(recipe, watcher, Renew::kYes)));
  }

  Expected<Stage> Revive(const std::string& generation, const Watcher& watcher) override {
    TRY(ChoosePlatform(context_.lab, watcher.progress));
    const auto stage = steps_.Find(generation);
    if (!stage && stage.error().fault == Fault::kNotFound) {
      return Fail(Fault::kNotFound, "generation ", Printable(generation), " is not on this server");
    }
    if (!stage) return stage;
    const Status fits = context_.lab.Probe(*stage->snapshot);
    if (fits) return stage;
    const std::string& name = stage->snapshot->lineage.template_name;
    watcher.progress(Cat(name, ": ", sandbox::FreshBootNote(fits.error().message)));
    return steps_.Take(*stage, RebootStep(context_.lab, fits.error().message, watcher), name,
                       watcher.progress);
  }

  Status Export(const std::string& written, const Sink& sink) override {
    const std::string name = Lower(written);
    if (IsBuiltIn(name)) return ExportBuiltIn(name, sink);
    const auto record = Record(name);
    if (!record) return Fail(Fault::kNotFound, "there is no template ", Printable(name));
    const Stage stage = TRY(steps_.Find(record->generation));
    return ExportStage(context_, *record, stage, sink);
  }

  Expected<std::string> Import(const Source& source, const Watcher& watcher) override {
    const Arrival arrival = TRY(ReadExported(context_, source, watcher));
    if (arrival.step) {
      const Stage stage = TRY(steps_.Take({}, *arrival.step, arrival.name, watcher.progress));
      TRY(Name({.name = arrival.name, .description = arrival.description}, stage));
    }
    return arrival.name;
  }

  Expected<std::vector<TemplateInfo>> List() override {
    std::map<std::string, TemplateInfo> all;
    for (const std::string& name : BuiltInNames()) {
      all[name] = {.name = name, .built_in = true, .description = TRY(BuiltInDescription(name))};
    }
    const bool platform_known = context_.lab.ChoosePlatform({}).has_value();
    const auto records = TRY(store::ReadAll<TemplateRecord>(context_.store, {}));
    for (const TemplateRecord& record : records) {
      TemplateInfo& info = all[record.name];
      info.name = record.name;
      info.generation = record.generation;
      if (record.description) info.description = *record.description;
      const auto stage = steps_.Find(info.generation);
      if (!stage) {
        info.misfit = stage.error().message;
        continue;
      }
      const sandbox::Snapshot& snapshot = *stage->snapshot;
      info.machine = snapshot.lineage.machine;
      info.disk_bytes = snapshot.disk.size();
      info.created_at = snapshot.created_at;
      for (const image::Image* image : {&snapshot.memory, &snapshot.disk}) {
        for (const auto& layer : image->layers()) info.size_bytes += layer->file_size();
      }
      const Status fits = platform_known ? context_.lab.Fits(snapshot) : Status();
      if (!fits) info.misfit = fits.error().message;
    }
    std::vector<TemplateInfo> list;
    list.reserve(all.size());
    for (auto& entry : all) list.push_back(std::move(entry.second));
    return list;
  }

  Status Remove(const std::string& written) override {
    const std::string name = Lower(written);
    if (IsBuiltIn(name)) return Fail(Fault::kConflict, name, " is built in, and cannot be removed");
    const std::lock_guard lock(mutex_);
    // One whose record is damaged can go too.
    if (const auto record = Record(name); !record && record.error().fault != Fault::kConflict) {
      return Fail(Fault::kNotFound, "there is no template ", Printable(name));
    }
    current_.erase(name);
    return context_.store.Delete(TemplateRecord::kKind, name);
  }

  Status Prune(const std::vector<std::string>& generations_in_use) override {
    std::set<std::string> wanted(generations_in_use.begin(), generations_in_use.end());
    const std::lock_guard lock(mutex_);
    const auto records = TRY(store::ReadAll<TemplateRecord>(context_.store, {.strict = true}));
    for (const TemplateRecord& record : records) wanted.insert(record.generation);
    return steps_.Prune(std::move(wanted));
  }

 private:
  Expected<TemplateRecord> Record(const std::string& name) {
    return store::Read<TemplateRecord>(context_.store, name);
  }

  std::optional<Stage> Remembered(const std::string& name) {
    std::unique_lock lock(mutex_);
    const auto found = current_.find(name);
    if (found == current_.end()) return {};
    Stage stage = found->second;
    if (context_.store.shared()) {  // Another host may have built it again, or removed it.
      const auto record = Record(name);
      if (!record || record->generation != stage.snapshot->id) return {};
    }
    lock.unlock();
    if (!context_.lab.Probe(*stage.snapshot)) return {};  // It may have been damaged since.
    return stage;
  }

  Status Name(TemplateRecord record, const Stage& stage) {
    const std::lock_guard lock(mutex_);
    record.generation = stage.snapshot->id;
    TRY(store::Write(context_.store, record.name, record));
    current_[record.name] = stage;
    return {};
  }

  Expected<Stage> NameAfter(const Recipe& recipe, const Stage& stage) {
    TRY(Name({.name = recipe.name, .description = recipe.description}, stage));
    return stage;
  }

  Expected<Stage> TakeSteps(const Recipe& recipe, const Watcher& watcher, Renew renew) {
    auto parent = Current(recipe.parent.text, watcher);
    if (!parent && parent.error().fault == Fault::kBadInput) {
      return Within(recipe.parent.where, parent.error());
    }
    Stage stage = TRY(std::move(parent));
    const std::vector<Step> plan = TRY(PlanSteps(context_, recipe, stage, watcher));
    for (const Step& step : plan) {
      if (watcher.cancelled()) return Fail(Fault::kCancelled, "the build was cancelled");
      stage = TRY(steps_.Take(stage, step, recipe.name, watcher.progress, renew));
    }
    return stage;
  }

  Expected<std::string> BaseStamp() const {
    return TRY(BuiltInStamp(kBase)) + Sha256(context_.certificate);
  }

  // Every other built-in template stands on `base`, and so is baked at its next use, on any host.
  Status RenewBase(const Watcher& watcher) {
    const auto baking = baking_.Lock(kBase, watcher.progress);
    const std::string stamp = TRY(BaseStamp());
    const Step step = BaseStep(context_, stamp, watcher);
    const Stage stage = TRY(steps_.Take({}, step, kBase, watcher.progress, Renew::kYes));
    TRY(Name({.name = kBase, .stamp = stamp}, stage));
    const std::lock_guard lock(mutex_);
    for (const std::string& name : BuiltInNames()) {
      if (name == kBase || !Record(name)) continue;
      current_.erase(name);
      TRY(context_.store.Delete(TemplateRecord::kKind, name));
    }
    return {};
  }

  // The stored generation, if it was made from `stamp` and can run here. Otherwise the reason:
  // kNotFound if there is none.
  Expected<Stage> Stored(const std::string& name, const std::string& stamp) {
    std::unique_lock lock(mutex_);
    const TemplateRecord record = TRY(Record(name));
    if (record.stamp != stamp) {
      return Fail(Fault::kConflict, "its agent, its files or the template below it have changed");
    }
    const auto stage = steps_.Find(record.generation);
    if (!stage) return Fail(Fault::kConflict, stage.error().message);
    lock.unlock();
    TRY(context_.lab.Probe(*stage->snapshot));
    lock.lock();
    if (TRY(Record(name)).generation == record.generation) current_[name] = *stage;
    return stage;
  }

  Expected<Stage> Current(const std::string& name, const Watcher& watcher) {
    if (auto stage = Remembered(name)) return std::move(*stage);
    if (IsBuiltIn(name)) return CurrentBuiltIn(name, watcher);
    const auto record = Record(name);
    if (!record) {
      if (record.error().fault != Fault::kNotFound) return Failure(record.error());
      return Fail(Fault::kBadInput, "there is no template ", Printable(name),
                  "; `blastcell template ls` lists them");
    }
    TRY(ChoosePlatform(context_.lab, watcher.progress));
    auto stage = Stored(name, "");
    // The name goes on standing for the original, which another host may be able to restore.
    if (!stage) stage = Revive(record->generation, watcher);
    if (stage || stage.error().fault == Fault::kCancelled) return stage;
    return Fail(Fault::kConflict, "template ", name, " cannot run here: ", stage.error().message,
                "; build it again with `blastcell template build`");
  }

  Expected<Stage> CurrentBuiltIn(const std::string& name, const Watcher& watcher) {
    const auto baking = baking_.Lock(name, watcher.progress);
    if (auto stage = Remembered(name)) return std::move(*stage);
    TRY(ChoosePlatform(context_.lab, watcher.progress));
    std::string stamp = TRY(name == kBase ? BaseStamp() : BuiltInStamp(name));
    Recipe recipe;
    if (name != kBase) {
      recipe = TRY(BuiltInRecipe(name));
      stamp += TRY(Current(recipe.parent.text, watcher)).snapshot->id;
    }
    auto stage = Stored(name, stamp);
    if (stage) return stage;
    watcher.progress(stage.error().fault == Fault::kNotFound
                         ? Cat("baking the ", name, " template (first use only)")
                         : Cat("baking the ", name, " template again: ", stage.error().message));
    stage = name == kBase
                ? steps_.Take({}, BaseStep(context_, stamp, watcher), name, watcher.progress)
                : Bake(recipe, watcher);
    // The user wrote none of it, so no failure is theirs.
    if (!stage) {
      const Fault fault = stage.error().fault;
      return Fail(fault == Fault::kBadInput ? Fault::kLab : fault, "cannot bake the ", name,
                  " template: ", stage.error().message);
    }
    TRY(Name({.name = name, .stamp = stamp}, *stage));
    return stage;
  }

  const BuildContext context_;
  StepCache steps_{context_};
  NamedLocks baking_;
  std::mutex mutex_;  // Over `current_` and the templates' records.
  std::map<std::string, Stage> current_;
};

}  // namespace

Expected<std::unique_ptr<Catalog>> Catalog::Open(BuildContext context) {
  return std::make_unique<StoredCatalog>(std::move(context));
}

}  // namespace blastcell::templates
