#pragma once
#include <string>
#include <vector>

#include "cli/command.h"
#include "server/client/messages/exec.h"

// A guest's command on this process's standard streams.
namespace blastcell::cli {

std::string SandboxPath(const std::string& id);  // "/v1/sandboxes/ID".

// CMD..., --timeout, --user, --cwd, --env and --no-stdin.
struct ExecFlags {
  std::vector<std::string> argv;
  double timeout = 0;
  std::string user;
  std::string cwd;
  std::vector<std::string> env;
  bool no_stdin = false;

  void Declare(Command& command);
  [[nodiscard]] Expected<api::PipesRequest> Request() const;
};

// Returns the command's exit status. Standard input is passed on unless it is a terminal. Output
// is passed on byte for byte, but made printable where it goes to a terminal. With
// `delete_sandbox`, the sandbox ends with the command, or with this process.
Expected<int> RunInGuest(Session& session, const std::string& id, const api::PipesRequest& request,
                         bool delete_sandbox);

// An interactive shell. The guest's output passes api::TerminalFilter.
Expected<int> RunShell(client::Client& api, const std::string& id, const std::string& user);

}  // namespace blastcell::cli
