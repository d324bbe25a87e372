#pragma once
#include "server/client/messages/common.h"

namespace blastcell::api {

struct Template {
  std::string name;
  bool is_global = false;
  std::string generation;
  uint32_t cpu = 0;
  uint32_t memory_mb = 0;
  uint64_t disk_bytes = 0;
  uint64_t size_bytes = 0;
  std::string rootfs_path;
  std::string created_at;
  std::string misfit;
  std::string description;

  static void Annotate(codec::Notes<Template>& notes) {
    notes.HasDefaults();
    notes(&Template::name).Required();
    notes(&Template::is_global).About("It is built in.");
    notes(&Template::generation).About("Empty for a built-in one that is not baked yet.");
    notes(&Template::rootfs_path).About("Always empty.");
    notes(&Template::misfit).About("Why the generation cannot run on this host's back end, if so.");
  }
};
BOOST_DESCRIBE_STRUCT(Template, (),
                      (name, is_global, generation, cpu, memory_mb, disk_bytes, size_bytes,
                       rootfs_path, created_at, misfit, description))

enum class BuildStatus { kQueued, kRunning, kDone, kFailed };
BOOST_DESCRIBE_ENUM(BuildStatus, kQueued, kRunning, kDone, kFailed)

// POST /v1/templates/build and GET /v1/templates/builds/{id}
struct TemplateBuild {
  std::string id;
  std::string name;
  BuildStatus status = BuildStatus::kQueued;
  std::string error;
};
BOOST_DESCRIBE_STRUCT(TemplateBuild, (), (id, name, status, error))

}  // namespace blastcell::api
