#pragma once
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/templates/build_context.h"
#include "engine/templates/cache.h"
#include "engine/templates/service.h"

namespace blastcell::templates {

// A machine after one step of a build. A template's generation is its last stage.
struct Stage {
  sandbox::SnapshotPtr snapshot;
  std::vector<Service> services;
  bool debian = true;   // False once the root is the user's own.
  std::string version;  // What the file's `version` command printed.
};

struct StoredStage;
struct StepRecord;
StoredStage StoredStageOf(const Stage& stage);
Stage StageFrom(const StoredStage& stored, sandbox::SnapshotPtr snapshot);

// What a step leaves to be frozen.
struct Draft {
  sandbox::ScopedSandbox guest;
  std::vector<std::string> env;  // To add to the lineage's.
};

struct Step {
  std::string label;  // For people.
  std::string key;    // All that the result depends on, besides the stage before.
  // Gets a copy of the stage before, and may change all of it but the snapshot.
  std::function<Expected<Draft>(Stage&)> run;
};

// One mutex for each name that is in use.
class NamedLocks {
 public:
  // Holds the name until the result is dropped. Says so if it has to wait.
  [[nodiscard]] std::shared_ptr<void> Lock(const std::string& name, const Progress& progress);

 private:
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<std::mutex>> locks_;
};

// Every stage that a lab has built, by the stage before it and the step's key. Thread-safe.
class StepCache {
 public:
  explicit StepCache(const BuildContext& context) : context_(context) {}

  // Runs `step`, unless its result is at hand and fits the back end. The stage is durable.
  Expected<Stage> Take(const Stage& before, const Step& step, const std::string& template_name,
                       const Progress& progress, Renew renew = Renew::kNo);
  Expected<Stage> Find(const std::string& snapshot_id);
  // Forgets every stage that is not wanted, not held by a caller, and not before one of those.
  Status Prune(std::set<std::string> wanted);

 private:
  Expected<Stage> Load(const StepRecord& record);

  const BuildContext& context_;
  NamedLocks running_;
  std::mutex mutex_;  // Over `held_`, and between loading or keeping a stage and pruning.
  std::map<std::string, std::weak_ptr<const sandbox::Snapshot>> held_;
};

}  // namespace blastcell::templates
