#include <memory>

#include "base/files.h"
#include "base/text.h"
#include "jobs/detonate/scan/decode.h"
#include "jobs/detonate/scan/finder.h"
#include "jobs/detonate/scan/tasks.h"

namespace blastcell::detonate {

ScanTask SearchTask() {
  return
      [finder = std::shared_ptr<Finder>()](const ScanRequest& request, int file) mutable -> Status {
        if (!finder) {
          finder = std::make_shared<Finder>(TRY(Finder::For(Split(request.name, '\n'))));
          return {};
        }
        const std::string bytes = TRY(ReadToEnd(file, 2 * kMaxDecodedBytes));
        return SendMessage(finder->Search(bytes, request.name == kUnpackOnly));
      };
}

}  // namespace blastcell::detonate
