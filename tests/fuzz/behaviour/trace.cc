// The events of a tracer that has been taken over, all the way into the report.
#include "behaviour/listing.h"
#include "behaviour/recorder.h"
#include "codec/json.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;
using namespace blastcell::behaviour;

namespace {

std::string Event(uint16_t kind, uint32_t pid, int64_t a) {
  const std::string_view text("sh\0bin\0\0\0", 9);
  const bc_event event{.kind = kind, .pid = pid, .text_size = {9, 9, 9, 9}, .a = a, .b = 1};
  return Cat(BytesOf(event), text, text, text, text);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  std::vector<std::string> seeds;
  for (uint16_t kind = BC_FORK; kind <= BC_TALLY; ++kind) seeds.push_back(Event(kind, 10, 2));
  return WriteSeeds(seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Activity activity;
  Recorder recorder(activity, model::ProcessOrigin::kSample, true);
  recorder.Feed(Event(BC_FORK, 1, 10) + Event(BC_EXEC, 10, 1));
  recorder.Feed(Input(data, size));
  const model::TracedCommand traced = List({}, activity, {});
  (void)codec::ToJson(traced).dump();  // Throws on invalid UTF-8.
  return 0;
}
