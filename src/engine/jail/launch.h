#pragma once
#include "engine/jail/spec.h"

// What the server and a jail's warden (engine/jail/warden/main.cc) say over the lifeline.
namespace blastcell::jail {

inline constexpr size_t kMaxLaunchBytes = 128 << 10;

struct Launch {
  Spec spec;
  uint32_t uid = 0;  // On the host.
  uint32_t gid = 0;
  std::string filter;  // A seccomp program.
  std::string cgroup;  // A cgroup v2 folder to create and enter; empty for none.
  void Fields(auto& field) { field(spec, uid, gid, filter, cgroup); }
};

// Comes with the program's pidfd, unless there is an error.
struct Launched {
  uint32_t pid = 0;
  std::string error;
  void Fields(auto& field) { field(pid, error); }
};

}  // namespace blastcell::jail
