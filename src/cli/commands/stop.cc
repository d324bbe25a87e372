#include "base/install.h"
#include "cli/listing.h"

namespace blastcell::cli {

void AddStopCommand(Command& root) {
  root.Add("stop", "End this state folder's server and its running sandboxes")
      .Run([](Session& session) -> Expected<int> {
        const bool stopped = TRY(client::StopServer(HomeFolder(), /*only_if_unused=*/false));
        Say(stopped ? "stopped the server" : "no server was running");
        return PrintResult(session, OneMember("stopped", stopped), "");
      });
}

}  // namespace blastcell::cli
