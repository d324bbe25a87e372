#include "base/json.h"
#include "base/text.h"
#include "cli/listing.h"

namespace blastcell::cli {

void AddGcCommand(Command& root) {
  root.Add("gc", "Free the disk space that nothing needs")
      .Run([](Session& session) -> Expected<int> {
        const Json freed = TRY(TRY(session.Api(client::Need::kAnyServer))->Post("/v1/gc"));
        for (const std::string& note : Texts(freed, "notes")) Say(note);
        return PrintResult(session, freed,
                           Cat("freed ", FormatSize(Integer(freed, "bytes")), " in ",
                               Integer(freed, "files"), " files"));
      });
}

}  // namespace blastcell::cli
