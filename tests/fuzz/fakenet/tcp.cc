// Every TCP service. The input is a port, the size of a segment, and the guest's bytes.
#include "engine/network/helper/bytes.h"
#include "tests/fuzz/seeds.h"
#include "tests/unit/fakenet/harness.h"

using namespace blastcell;
using namespace blastcell::network::helper;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  std::vector<std::string> seeds;
  for (const Seed& seed : TcpSeeds())
    seeds.push_back(Cat(BigEndian(seed.port, 2), '\xff', seed.bytes));
  return WriteSeeds(seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Cursor input(Input(data, size));
  const uint16_t port = input.Number(2);
  const size_t piece = input.Number(1) + 1;
  Harness().Talk(port, input.rest(), piece);
  return 0;
}
