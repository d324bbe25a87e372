#pragma once
#include "base/files.h"

namespace blastcell::guest {

// The cgroup of one command, which holds all of its descendants.
class Cgroup {
 public:
  // Creates the parent of them all, which leaves some processes free for the agent's own use.
  static Status SetUp();
  // Empty ones are used again, since making one costs milliseconds under emulation.
  static Expected<Cgroup> Acquire();
  void Release() &&;

  [[nodiscard]] int folder() const { return folder_.get(); }
  [[nodiscard]] const Fd& events() const {
    return events_;
  }  // POLLPRI when Empty may have changed.
  [[nodiscard]] bool Empty() const;
  void Signal(int signal);
  void Freeze(bool frozen) const;

 private:
  Path path_;
  Fd folder_;
  Fd events_;
  bool killed_ = false;
};

}  // namespace blastcell::guest
