// The host's end of the agent channel, against a stand-in agent that lies.
#include "sandbox/channel.h"

#include <sys/socket.h>

#include <random>

#include "base/wire.h"
#include "tests/unit/support.h"

namespace blastcell::sandbox {
namespace {

std::string Frame(uint32_t stream, uint8_t type, std::string_view payload = "") {
  std::string frame;
  protocol::AppendFrame(frame, stream, type, payload);
  return frame;
}

// Greets, opens stream 1, lets the agent say `bytes` and hang up, and then reads that stream.
Expected<Result> Hear(const std::string& bytes) {
  auto [ours, theirs] = Must(SocketPair(SOCK_STREAM));
  const int agent = theirs.get();
  const auto channel = std::make_shared<Channel>();
  std::jthread welcome([agent] {
    char hello[64];
    Must(ReadSome(agent, hello));
    Must(WriteAll(agent, Frame(0, protocol::kWelcome, wire::Encode(protocol::Welcome{1}))));
  });
  Must(channel->Greet(std::move(ours), {}, After(60s)));
  Stream stream = Must(channel->Open(protocol::kExec, ""));
  const std::jthread speak([&] {
    for (size_t at = 0; at < bytes.size() && !channel->closed_because(); at += 4096) {
      (void)WriteAll(agent, bytes.substr(at, 4096), After(1s));
    }
    shutdown(agent, SHUT_WR);
  });
  while (!channel->closed_because()) std::this_thread::sleep_for(100us);
  Result result;
  for (;;) {
    const Stream::Event event = TRY(stream.Read(After(60s)));
    result.ending = event.ending;
    if (event.kind == Stream::Event::Kind::kEnd) return result;
    (event.kind == Stream::Event::Kind::kOut ? result.out : result.err) += event.bytes;
  }
}

TEST(Channel, DeliversWhatArrivedBeforeTheGuestDied) {
  const Result result =
      Must(Hear(Frame(1, protocol::kData, "a") + Frame(1, protocol::kErrorData, "b") +
                Frame(1, protocol::kData, "c") +
                Frame(1, protocol::kEnd, wire::Encode(Ending{Ending::Kind::kExited, 3}))));
  EXPECT_EQ(result.out, "ac");
  EXPECT_EQ(result.err, "b");
  EXPECT_EQ(ExitStatus(result.ending), 3);
}

TEST(Channel, NamesEachLie) {
  std::string flood;
  for (int n = 0; n < 17; ++n) flood += Frame(1, protocol::kData, std::string(64 << 10, 'x'));
  const std::pair<std::string, const char*> lies[] = {
      {"", "has stopped"},
      {Frame(1, protocol::kData, "cut short").substr(0, 10), "has stopped"},
      {std::string(BytesOf(protocol::FrameHeader(1, protocol::kData, 0xffffff))), "oversized"},
      {flood, "more than it was allowed"},
      {Frame(1, protocol::kData), "more than it was allowed"},
      {Frame(2, protocol::kData, "x"), "out of turn"},
      {Frame(0, protocol::kQuiet), "out of turn"},
      {Frame(1, 200), "unknown type"},
      {Frame(1, protocol::kEnd, wire::Encode(Ending{static_cast<Ending::Kind>(9)})), "impossible"},
      {Frame(1, protocol::kEnd, wire::Encode(Ending{Ending::Kind::kExited, 256})), "impossible"},
      {Frame(1, protocol::kRefused, wire::Encode(protocol::Refusal{1, "\x1b[2J"})), "\\x1b[2J"}};
  for (const auto& [bytes, cause] : lies) EXPECT_THAT(ErrorOf(Hear(bytes)), HasSubstr(cause));
}

TEST(Channel, SurvivesRandomFrames) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string bytes;
    for (int n = 0; n < 8; ++n) {
      std::string payload(random() % 12, '\0');
      for (char& byte : payload) byte = static_cast<char>(random());
      bytes += Frame(random() % 8 == 0 ? 0 : 1, protocol::kData + random() % 9, payload);
    }
    const Expected<Result> result = Hear(bytes);
    EXPECT_TRUE(result ? ExitStatus(result->ending) < 256
                       : result.error().fault != Fault::kTimeout);
  }
}

}  // namespace
}  // namespace blastcell::sandbox
