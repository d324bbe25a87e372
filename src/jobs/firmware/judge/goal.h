#pragma once
#include "jobs/firmware/report.h"

namespace blastcell::firmware {

// What a boot waits for: the port that the user named, or else the image's web server, or else any
// TCP port.
struct Goal {
  uint16_t port = 0;
  std::string web_server;  // Its path.

  [[nodiscard]] bool IsMetBy(const Service& service) const;
  [[nodiscard]] bool IsWebServer(const std::string& process) const;
  [[nodiscard]] std::string Name() const;  // Empty for any port.
};

bool IsWebPort(uint16_t port);
bool IsUsuallyTls(uint16_t port);

}  // namespace blastcell::firmware
