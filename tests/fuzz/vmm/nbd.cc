// The disk requests of a QEMU that has been taken over.
#include "engine/vmm/qemu/nbd.h"

#include <sys/socket.h>

#include <thread>

#include "tests/fuzz/seeds.h"

using namespace blastcell;
using namespace std::string_literals;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const std::string go = "\0\0\0\3IHAVEOPT\0\0\0\7\0\0\0\6\0\0\0\0\0\0"s;
  const std::string at = "cookie..\0\0\0\0\0\0\x10\0\0\0\2\0"s;  // 512 bytes at 4,096.
  const std::string magic = "\x25\x60\x95\x13\0\0\0"s;
  return WriteSeeds({Cat(go, magic, '\1', at, std::string(512, 'x'), magic, '\0', at)});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  auto [ours, theirs] = SocketPair(SOCK_STREAM).value();
  const int client = theirs.get();
  (void)WriteAll(client, Input(data, size), After(1s));
  shutdown(client, SHUT_WR);
  const std::jthread drain([client] { (void)ReadToEnd(client, 1 << 30, kNever); });
  image::WritableImage disk(image::Image(64 << 10), ".");
  (void)vmm::ServeNbd(ours.get(), disk);
  ours.Reset();
  return 0;
}
