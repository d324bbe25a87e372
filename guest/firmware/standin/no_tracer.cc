// Takes the tracer's place in the agent of an emulated device.
#include "guest/tracer/tracer.h"

namespace blastcell::guest {

Expected<std::unique_ptr<Tracer>> Tracer::Load() {
  return Fail(Fault::kBadInput, "an emulated device cannot be traced");
}

}  // namespace blastcell::guest
