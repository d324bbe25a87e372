#pragma once
#include <string>
#include <vector>

#include "engine/templates/shell.h"

namespace blastcell::templates {

// What a template file's `start` and `ready` describe. A template inherits its parent's services,
// numbered from 1, and a cold boot starts them all again.
struct Service {
  int number = 0;
  Line start;
  Line ready;
  Millis patience{};

  // In the guest.
  [[nodiscard]] std::string Log() const { return Cat("/var/log/service-", number, ".log"); }
  // Holds the shell status of `start`, once that has ended.
  [[nodiscard]] std::string StatusFile() const { return Cat("/run/service-", number, ".status"); }
  // Has every process of the service.
  [[nodiscard]] std::string Cgroup() const { return Cat("/sys/fs/cgroup/service-", number); }
};

// Runs `start` in the background, and returns once `ready` succeeds. A `start` that fails first
// is a mistake of its line.
Status StartService(sandbox::Sandbox& guest, const Service& service, const Watcher& watcher,
                    const std::vector<std::string>& env = {});
// Kills its processes, and every container.
Status StopService(sandbox::Sandbox& guest, const Service& service);

}  // namespace blastcell::templates
