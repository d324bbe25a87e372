#include "server/http/faults.h"

namespace blastcell::http {

int StatusOf(Fault fault) {
  switch (fault) {
    case Fault::kBadInput:
      return 400;
    case Fault::kNotFound:
      return 404;
    case Fault::kConflict:
    case Fault::kCancelled:
      return 409;
    case Fault::kBusy:
      return 429;
    case Fault::kGuestLost:
      return 502;
    case Fault::kTimeout:
      return 504;
    case Fault::kNoSpace:
      return 507;
    case Fault::kLab:
    case Fault::kUnreachable:
      break;
  }
  return 500;
}

}  // namespace blastcell::http
