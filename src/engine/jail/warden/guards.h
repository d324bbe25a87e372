#pragma once
#include <sys/types.h>

#include <functional>
#include <vector>

#include "base/files.h"
#include "engine/jail/launch.h"

// The guards of a jail, one file for each kernel feature.
namespace blastcell::jail {

// Inside every jail, the program is this user and group.
inline constexpr uid_t kInnerId = 65534;

// cgroup.cc. Returns the new cgroup's folder, or no descriptor if the launch has none.
Expected<Fd> CreateCgroup(const Launch& launch);

// namespaces.cc
struct Child {
  pid_t pid = 0;  // 0 in the child itself.
  Fd pidfd;
};
Expected<Child> ForkIntoNamespaces(const Launch& launch, const Fd& cgroup);
Status MapIds(const Launch& launch, pid_t child);

// mounts.cc. A detached, read-only mount and where it will go.
struct DetachedMount {
  Fd tree;
  Path inside;
  bool copy = false;  // `tree` is an open file instead, to be copied there.
};
// Needs the privilege to mount: root has it before the fork, and anyone has it after.
Expected<std::vector<DetachedMount>> CollectMounts(const Launch& launch);
Status EnterNewRoot(const std::vector<DetachedMount>& mounts, const Limits& limits);
Path ProgramInside(const Spec& spec);

// rlimits.cc
Status ApplyRlimits(const Launch& launch);

// privileges.cc
Status LeaveGroups(const std::vector<Visible>& but_those_of);  // Of the devices among them.
Status BecomeInnerUser();
Status DropPrivileges(const std::string& seccomp_filter);

}  // namespace blastcell::jail
