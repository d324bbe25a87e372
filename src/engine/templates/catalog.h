#pragma once
#include <memory>
#include <string>
#include <vector>

#include "engine/sandbox/lab.h"
#include "engine/templates/recipe.h"
#include "engine/templates/steps.h"

namespace blastcell::templates {

// The ordinary account that every template has.
inline constexpr char kGuestUser[] = "user";

struct TemplateInfo {
  std::string name;
  bool built_in = false;
  std::string generation;  // Empty for a built-in one that is not baked yet.
  vmm::Machine machine;
  uint64_t disk_bytes = 0;
  uint64_t size_bytes = 0;  // What it takes on the host.
  int64_t created_at = 0;
  std::string misfit;  // Why the generation cannot run on this host's back end, if so.
  std::string description;
};

// The named templates of one lab. Thread-safe: two builds of the same thing share the work.
class Catalog {
 public:
  static Expected<std::unique_ptr<Catalog>> Open(BuildContext context);
  virtual ~Catalog() = default;

  // A template's current generation. A built-in template is baked on first need, and again, with
  // an explanation to `progress`, when it no longer fits the VMM or the agent. Otherwise this
  // takes microseconds. An unknown name is kBadInput.
  virtual Expected<sandbox::SnapshotPtr> Resolve(const std::string& name,
                                                 const Progress& progress) = 0;
  // Runs the steps that are not cached. The result has no entry in List: it stays for as long as
  // it is held or Prune is told of it. A command of the recipe that fails is kBadInput.
  virtual Expected<Stage> Bake(const Recipe& recipe, const Watcher& watcher) = 0;
  // As Bake, and the recipe's name then stands for the result.
  virtual Expected<Stage> Build(const Recipe& recipe, const Watcher& watcher) = 0;
  // As Build, with today's packages, also in the built-in templates below it. A recipe with the
  // name of a built-in template stands for that one.
  virtual Expected<Stage> Refresh(const Recipe& recipe, const Watcher& watcher) = 0;
  // A generation by its id. For one that no longer fits the back end, the result is another: its
  // disk booted afresh, with its services started.
  virtual Expected<Stage> Revive(const std::string& generation, const Watcher& watcher) = 0;
  // One checksummed file that gives another lab this template, with no network.
  virtual Status Export(const std::string& name, const Sink& sink) = 0;
  // Reads such a file and returns the template's name, which then stands for it.
  virtual Expected<std::string> Import(const Source& source, const Watcher& watcher) = 0;
  virtual Expected<std::vector<TemplateInfo>> List() = 0;
  virtual Status Remove(const std::string& name) = 0;  // kConflict for a built-in one.
  // Forgets the generations and cached steps that no template or stored report needs.
  virtual Status Prune(const std::vector<std::string>& generations_in_use) = 0;
};

}  // namespace blastcell::templates
