#pragma once
#include <functional>
#include <string>

#include "engine/sandbox/guest.h"
#include "server/api/call.h"
#include "server/client/messages/exec.h"

// Guest commands as the routes take and report them.
namespace blastcell::api {

// Also notes the command for the audit log.
Expected<sandbox::Command> CommandOf(Call& call, const CommandRequest& request);
CommandEnd EndOf(const sandbox::Ending& ending);

// A command that has been started for a caller.
struct RunningCommand {
  static Expected<RunningCommand> Start(sandbox::Sandbox& box, sandbox::Command command);

  // Passes on its output until it ends. Fails once the caller has hung up, or if the guest has not
  // ended it half a minute after its timeout. After a failure, nothing waits on `stream`.
  using OutputHandler = std::function<Status(bool is_error, std::string_view bytes)>;
  Expected<sandbox::Ending> Relay(const Call& call, const OutputHandler& handler);

  sandbox::Sandbox& box;
  sandbox::Stream stream;
  Millis timeout;
  std::string notice;  // Ours, for standard error: the guest had to be woken by a fresh boot.
};
using OutputHandler = RunningCommand::OutputHandler;

// The length of the longest start of `bytes` that does not end within a UTF-8 character.
size_t WholeCharacters(std::string_view bytes);

}  // namespace blastcell::api
