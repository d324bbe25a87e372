#pragma once
#include <map>

#include "base/text.h"
#include "engine/templates/catalog.h"

namespace blastcell::replay {

// A catalog in which some names stand for recorded generations, and which changes nothing.
class PinnedCatalog final : public templates::Catalog {
 public:
  explicit PinnedCatalog(Catalog& real) : real_(real) {}
  void Pin(const templates::Stage& stage) { pins_[stage.snapshot->lineage.template_name] = stage; }

  Expected<sandbox::SnapshotPtr> Resolve(const std::string& name,
                                         const Progress& progress) override {
    const auto pin = pins_.find(Lower(name));
    return pin != pins_.end() ? pin->second.snapshot : real_.Resolve(name, progress);
  }
  Expected<templates::Stage> Bake(const templates::Recipe& recipe,
                                  const templates::Watcher& watcher) override {
    const auto pin = pins_.find(recipe.name);
    return pin != pins_.end() ? pin->second : real_.Bake(recipe, watcher);
  }
  Expected<templates::Stage> Revive(const std::string& generation,
                                    const templates::Watcher& watcher) override {
    return real_.Revive(generation, watcher);
  }
  Expected<std::vector<templates::TemplateInfo>> List() override { return real_.List(); }
  Expected<templates::Stage> Build(const templates::Recipe&, const templates::Watcher&) override {
    return Refusal();
  }
  Expected<templates::Stage> Refresh(const templates::Recipe&, const templates::Watcher&) override {
    return Refusal();
  }
  Status Export(const std::string& name, const Sink& sink) override {
    return real_.Export(name, sink);
  }
  Expected<std::string> Import(const Source&, const templates::Watcher&) override {
    return Refusal();
  }
  Status Remove(const std::string&) override { return Refusal(); }
  Status Prune(const std::vector<std::string>&) override { return Refusal(); }

 private:
  static Failure Refusal() { return Fail(Fault::kBadInput, "a replay changes no template"); }
  Catalog& real_;
  std::map<std::string, templates::Stage> pins_;
};

}  // namespace blastcell::replay
