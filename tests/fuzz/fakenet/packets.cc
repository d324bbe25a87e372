// UDP services, pings and refusals. The input is a mode, then packets: each a role, a size and
// bytes.
#include "engine/network/helper/bytes.h"
#include "tests/fuzz/seeds.h"
#include "tests/unit/fakenet/harness.h"

using namespace blastcell;
using namespace blastcell::network;
using namespace blastcell::network::helper;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  std::vector<std::string> seeds;
  for (const Seed& seed : UdpSeeds()) {
    const std::string udp = Cat(BigEndian(seed.port, 4), BigEndian(0, 4), seed.bytes);
    const std::string packet = Cat('\x01', BigEndian(udp.size(), 2), udp);
    seeds.push_back(Cat('\x01', packet, packet));
  }
  return WriteSeeds(seeds);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Cursor input(Input(data, size));
  const uint32_t mode = input.Number(1);
  Harness lab({}, {.fake = (mode & 1) != 0});
  const Address address = MadeUpAddress(1, (mode & 2) != 0);
  Packets packets(lab.world);
  while (!input.rest().empty()) {
    const auto role = static_cast<SocketRole>(kRawTcp + input.Number(1) % 3);
    packets.Answer({role, address, address, std::string(input.Take(input.Number(2)))});
  }
  return 0;
}
