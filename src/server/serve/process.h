#pragma once
#include "server/api/server.h"

// What a server needs of its process.
namespace blastcell::api {

// Raises the limit on open files, and takes the state folder's server lock until the process ends.
// kConflict if another server is using the folder.
Status BecomeServerOf(const Path& home);

// While it lives, SIGINT and SIGTERM stop the server. Only one may exist at a time.
class StopSignals {
 public:
  // The first `to_absorb` signals are only counted.
  StopSignals(Server& server, int to_absorb);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  [[nodiscard]] static bool AnyCame();
};

}  // namespace blastcell::api
