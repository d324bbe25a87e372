#pragma once
#include <map>
#include <thread>

#include "server/api/services.h"

namespace blastcell::api {

// Frees what no sandbox, snapshot, template or stored report needs.
Expected<sandbox::Freed> CollectGarbage(Services& services);

// Deletes ended jobs, oldest first, at its start and then every minute.
class Retention {
 public:
  struct Limits {
    int64_t days = 0;       // 0: no limit.
    int64_t megabytes = 0;  // Of all ended jobs' inputs and evidence. 0: no limit.
  };
  // Whoever waits for a job has this long to fetch its report.
  static constexpr Millis kGrace = 5min;

  Retention(Services& services, Limits limits);

 private:
  Status Sweep(const std::stop_token& stop);
  uint64_t SizeOf(const std::string& id);

  Services& services_;
  const Limits limits_;
  std::map<std::string, uint64_t> sizes_;  // An ended job's files never change.
  std::jthread sweeper_;
};

}  // namespace blastcell::api
