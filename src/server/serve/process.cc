#include "server/serve/process.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "server/client/private_server.h"
#include "server/http/sockets.h"

namespace blastcell::api {
namespace {

std::atomic<Server*> signalled_server = nullptr;
std::atomic<int> signals_to_absorb = 0;
std::atomic<int> signals_seen = 0;

// The lock is kept until the process ends, which is what `stop` waits for.
Status TakeServerLock(const Path& home) {
  TRY(client::MakeHome(home));
  Fd lock = TRY(OpenFile(client::ServerLockPath(home), O_RDWR | O_CREAT));
  for (const Deadline deadline = After(60s); flock(lock.get(), LOCK_EX | LOCK_NB) != 0;) {
    // One that no longer listens is on its way out.
    if (http::DialUnix(client::SocketPath(home)) || Now() > deadline) {
      return Fail(Fault::kConflict, "another server is using ", home);
    }
    std::this_thread::sleep_for(10ms);
  }
  lock.Release();
  return {};
}

}  // namespace

Status BecomeServerOf(const Path& home) {
  std::signal(SIGPIPE, SIG_IGN);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  return TakeServerLock(home);
}

StopSignals::StopSignals(Server& server, int to_absorb) {
  signals_to_absorb = to_absorb;
  signalled_server = &server;
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int) {
      Server* running = signalled_server;
      if (running != nullptr && ++signals_seen > signals_to_absorb) running->RequestStop();
    });
  }
}

StopSignals::~StopSignals() { signalled_server = nullptr; }

bool StopSignals::AnyCame() { return signals_seen > 0; }

}  // namespace blastcell::api
