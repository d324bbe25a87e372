#include "base/install.h"
#include "cli/listing.h"
#include "server/client/messages/server.h"

namespace blastcell::cli {
namespace {

struct StartDocument : api::ServerInfo {
  std::string socket;
};
BOOST_DESCRIBE_STRUCT(StartDocument, (api::ServerInfo), (socket))

}  // namespace

void AddStartCommand(Command& root) {
  root.Add("start", "Start the private server, as other commands do, and print its socket")
      .Run([](Session& session) -> Expected<int> {
        const Path home = HomeFolder();
        const auto api = TRY(client::ConnectPrivate(home, client::Need::kSameSettings, Say));
        const StartDocument server{TRY(api->Get<api::ServerInfo>("/v1/server")),
                                   client::SocketPath(home)};
        return PrintResult(session, server, server.socket);
      });
}

}  // namespace blastcell::cli
