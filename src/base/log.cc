#include "base/log.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"

namespace blastcell {

void LogLine(std::string_view line) {
  (void)WriteAll(STDERR_FILENO, Cat(FormatTime(WallMillis()), " ", Printable(line), "\n"));
}

}  // namespace blastcell
