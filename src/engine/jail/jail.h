#pragma once
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/process.h"
#include "engine/jail/spec.h"

namespace blastcell::jail {

// Owns one program that is assumed to be taken over. It runs as process 1 of new user, mount, PID,
// network, IPC, UTS and cgroup namespaces, with no capabilities, behind a seccomp allowlist. It
// sees itself, the system's shared libraries, `files`, a small /tmp and the descriptors that it was
// given; there is no /proc. It dies with this object, and with this process.
class Jail {
 public:
  // fds[n] becomes the program's descriptor n (-1 is /dev/null). Returns once the program runs.
  // If any guard cannot be applied, nothing runs and the error names the guard.
  static Expected<Jail> Start(const Spec& spec, std::vector<int> fds);
  Jail(Jail&&) noexcept = default;
  ~Jail();

  [[nodiscard]] pid_t pid() const { return pid_; }  // The program's, as the host sees it.
  [[nodiscard]] std::vector<pid_t> pids() const { return {pid_, warden_.pid()}; }
  [[nodiscard]] int ended_fd() const { return warden_.pidfd(); }  // Readable once it has ended.
  // The exit code, or 128 plus the signal. Thread-safe and repeatable.
  [[nodiscard]] Expected<int> Wait(Deadline deadline = kNever) const;
  void Kill() const;  // Thread-safe; does not wait.
  // How the limits are enforced, such as "cgroup v2 and rlimits".
  [[nodiscard]] const std::string& limited_by() const { return limited_by_; }

 private:
  Jail(Process warden, Fd lifeline) : warden_(std::move(warden)), lifeline_(std::move(lifeline)) {}
  Process warden_;
  Fd lifeline_;
  Fd program_;  // A pidfd.
  pid_t pid_ = 0;
  std::string limited_by_;
};

// The user, as the host sees it, whom a jail's program runs as: our own, or nobody when we are
// root.
uid_t JailUser();

}  // namespace blastcell::jail
