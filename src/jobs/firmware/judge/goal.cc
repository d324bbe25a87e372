#include "jobs/firmware/judge/goal.h"

#include "base/text.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kProcessNameBytes = 15;

}  // namespace

bool IsWebPort(uint16_t port) { return port == 80 || port == 443 || port == 8080 || port == 8443; }

bool IsUsuallyTls(uint16_t port) { return port % 1000 == 443; }

bool Goal::IsMetBy(const Service& service) const {
  if (!service.answers()) return false;
  if (port != 0) return service.port == port;
  if (web_server.empty()) return true;
  const int status = service.http_status.value_or(500);
  // On another port, the same program may serve only UPnP.
  return status < 500 &&
         (IsWebPort(service.port) || (status < 404 && IsWebServer(service.process)));
}

bool Goal::IsWebServer(const std::string& process) const {
  return !web_server.empty() &&
         process == web_server.substr(web_server.rfind('/') + 1, kProcessNameBytes);
}

std::string Goal::Name() const { return port != 0 ? Cat("port ", port) : ValidUtf8(web_server); }

}  // namespace blastcell::firmware
