#include "base/text.h"
#include "cli/listing.h"
#include "server/client/messages/server.h"

namespace blastcell::cli {

void AddGcCommand(Command& root) {
  root.Add("gc", "Free the disk space that nothing needs")
      .Run([](Session& session) -> Expected<int> {
        const auto freed =
            TRY(TRY(session.Api(client::Need::kAnyServer))->Post<api::Freed>("/v1/gc"));
        for (const std::string& note : freed.notes) Say(note);
        return PrintResult(session, freed,
                           Cat("freed ", FormatSize(freed.bytes), " in ", freed.files, " files"));
      });
}

}  // namespace blastcell::cli
