#include "base/install.h"
#include "base/json.h"
#include "cli/listing.h"

namespace blastcell::cli {

void AddStartCommand(Command& root) {
  root.Add("start", "Start the private server, as other commands do, and print its socket")
      .Run([](Session& session) -> Expected<int> {
        const Path home = HomeFolder();
        Json server = TRY(
            TRY(client::ConnectPrivate(home, client::Need::kSameSettings, Say))->Get("/v1/server"));
        server["socket"] = client::SocketPath(home);
        return PrintResult(session, server, client::SocketPath(home));
      });
}

}  // namespace blastcell::cli
