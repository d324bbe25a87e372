#include "engine/jail/delegation.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"

namespace blastcell::jail {
namespace {

Expected<Path> TakeOverOwnCgroup() {
  const std::string membership = TRY(ReadFile("/proc/self/cgroup"));
  if (!membership.starts_with("0::/")) return Fail(Fault::kLab, "the host does not use cgroup v2");
  const Path own = Cat("/sys/fs/cgroup", Trim(membership).substr(3));

  const std::string controllers = TRY(ReadFile(own / "cgroup.controllers"));
  const std::vector<std::string> offered = Split(Trim(controllers), ' ');
  for (const char* needed : {"cpu", "memory", "pids"}) {
    if (std::ranges::find(offered, needed) == offered.end()) {
      return Fail(Fault::kLab, own, " lacks the ", needed, " controller");
    }
  }
  const std::string members = TRY(ReadFile(own / "cgroup.procs"));
  if (Trim(members) != Cat(getpid()) || access(own.c_str(), W_OK) != 0) {
    return Fail(Fault::kLab, own, " is not delegated to the server alone");
  }
  TRY(MakeFolders(own / "server"));
  TRY(WriteFile(own / "server/cgroup.procs", "0"));
  TRY(WriteFile(own / "cgroup.subtree_control", "+cpu +memory +pids"));
  return own;
}

}  // namespace

const Expected<Path>& DelegatedCgroup() {
  static const Expected<Path> folder = TakeOverOwnCgroup();
  return folder;
}

}  // namespace blastcell::jail
