// The server's reading of an agent that has been taken over.
#include "engine/sandbox/channel.h"

#include <sys/socket.h>

#include "base/wire.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;
using namespace blastcell::sandbox;

namespace {

std::string Frame(uint32_t stream, uint8_t type, std::string_view payload) {
  std::string frame;
  protocol::AppendFrame(frame, stream, type, payload);
  return frame;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  return WriteSeeds({Frame(1, protocol::kData, "out") + Frame(1, protocol::kErrorData, "err") +
                         Frame(1, protocol::kEnd, wire::Encode(Ending{Ending::Kind::kExited, 3})),
                     Frame(1, protocol::kRefused, wire::Encode(protocol::Refusal{2, "missing"}))});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  auto [ours, theirs] = SocketPair(SOCK_STREAM).value();
  const int agent = theirs.get();
  const auto channel = std::make_shared<Channel>();
  const std::jthread welcome([agent] {
    char hello[64];
    (void)ReadSome(agent, hello);
    (void)WriteAll(agent, Frame(0, protocol::kWelcome, wire::Encode(protocol::Welcome{1})));
  });
  if (!channel->Greet(std::move(ours), {}, kNever)) std::abort();
  Stream stream = channel->Open(protocol::kExec, "").value();
  (void)WriteAll(agent, Input(data, size), After(1s));
  shutdown(agent, SHUT_WR);
  // Whatever was said, the stream ends; a hang is the fuzzer's timeout.
  for (auto event = stream.Read(kNever); event; event = stream.Read(kNever)) {
    if (event->kind != Stream::Event::Kind::kEnd) continue;
    if (ExitStatus(event->ending) > 255) std::abort();
    break;
  }
  return 0;
}
