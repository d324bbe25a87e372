#pragma once
#include <string>

#include "base/fd.h"

namespace blastcell::vmm {

// A client of QEMU's machine protocol. QEMU is assumed hostile: replies are bounded in size and
// time. Not thread-safe.
class Qmp {
 public:
  Qmp() = default;
  explicit Qmp(Fd socket) : socket_(std::move(socket)) {}

  // Sends a command without waiting for its reply. `arguments` is a JSON object's text.
  Status Send(std::string_view command, std::string_view arguments = "{}", int fd = -1);
  // Waits for every outstanding reply. Returns the `status` member of the last, if it has one.
  Expected<std::string> Wait();
  Expected<std::string> Call(std::string_view command, std::string_view arguments = "{}");

 private:
  Fd socket_;
  std::string inbox_;
  int outstanding_ = 0;
};

}  // namespace blastcell::vmm
