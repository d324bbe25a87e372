#pragma once
#include "engine/store/typed.h"

// Templates and their build steps, as they are stored (docs/formats.md).
namespace blastcell::templates {

// What a name stands for.
struct TemplateRecord {
  static constexpr char kKind[] = "template";

  std::string name;
  std::string generation;
  std::string stamp;  // What a built-in template was baked from. Empty for any other.
  std::optional<std::string> description;  // A built-in template has it in its file.
};
BOOST_DESCRIBE_STRUCT(TemplateRecord, (), (name, generation, stamp, description))

struct StoredService {
  std::string start;
  std::string start_where;
  std::string ready;
  std::string ready_where;
  int64_t patience_ms = 0;
};
BOOST_DESCRIBE_STRUCT(StoredService, (), (start, start_where, ready, ready_where, patience_ms))

// All of a Stage but its snapshot.
struct StoredStage {
  std::vector<StoredService> services;
  bool debian = false;
  std::string version;
};
BOOST_DESCRIBE_STRUCT(StoredStage, (), (services, debian, version))

struct StepRecord : StoredStage {
  static constexpr char kKind[] = "template-step";

  std::string snapshot;
  std::string key;     // A hash of the step's key and of `before`.
  std::string before;  // The snapshot that the step began with, if any.
};
BOOST_DESCRIBE_STRUCT(StepRecord, (StoredStage), (snapshot, key, before))

}  // namespace blastcell::templates
