// What a guest sent, or left on its disk.
#include "base/hash.h"
#include "base/text.h"
#include "jobs/detonate/scan/finder.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;

constexpr char kMark[] = "QWZKRPLMXNVBTYHGDFSJCUAE";

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  return WriteSeeds({Base64(kMark), Hex(kMark), "%51%57 \x1f\x8b\x08 PK\3\4 BZh9 \x78\x9c"});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  detonate::Finder::For({kMark}).value().Search(Input(data, size), false);
  return 0;
}
