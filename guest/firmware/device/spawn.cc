#include <unistd.h>

#include <cstdio>

#include "guest/firmware/device/board.h"

namespace blastcell::device {

Expected<pid_t> SpawnInside(const std::function<void()>& become, int output) {
  const Path init = InitFolder();
  if (!Alive()) return Fail(Fault::kConflict, "the device is off, as its init has ended");
  TRY(EnterNamespace(init, "pid"));
  const pid_t child = fork();
  if (child < 0) return FailErrno("cannot start a process in the device");
  if (child > 0) return child;
  if (output >= 0) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  const Calls calls = Calls::Load();
  const Fd board = ConnectToBoard();
  const Status entered = EnterRoot(init).and_then([&] { return JoinBoard(board, calls); });
  if (entered) {
    become();
  } else {
    std::fprintf(stderr, "%s\n", entered.error().message.c_str());
  }
  _exit(127);
}

}  // namespace blastcell::device
