#pragma once
#include <memory>

#include "cli/interrupt.h"
#include "cli/output.h"
#include "server/client/private_server.h"

namespace blastcell::cli {

inline constexpr int kExitOk = 0;
inline constexpr int kExitMatched = 1;  // --fail-on.
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitLabFailed = 3;
int ExitStatusOf(const Error& error);

// What a running command is given.
class Session {
 public:
  explicit Session(bool json) : json_(json) {}
  [[nodiscard]] bool json() const { return json_; }  // --json

  // The server, started if need be. The first call decides.
  Expected<client::Client*> Api(client::Need need = client::Need::kSameSettings);
  // Says once, on standard error, if guests run without hardware isolation. Call it before a
  // guest starts and again after: a new host finds out only with its first guest.
  void NoteIsolation();

 private:
  bool json_;
  bool isolation_known_ = false;
  std::unique_ptr<client::Client> client_;
};

}  // namespace blastcell::cli
