// The host's end of the agent channel, against a stand-in agent that lies.
#include "engine/sandbox/channel.h"

#include <sys/socket.h>

#include <random>

#include "base/json.h"
#include "base/wire.h"
#include "engine/sandbox/guest.h"
#include "tests/unit/support.h"

namespace blastcell::sandbox {
namespace {

std::string Frame(uint32_t stream, uint8_t type, std::string_view payload = "") {
  std::string frame;
  protocol::AppendFrame(frame, stream, type, payload);
  return frame;
}

// A sandbox whose agent greets, answers the first request, which is stream 1, with `bytes`, and
// hangs up.
class StandIn : public Sandbox {
 public:
  explicit StandIn(std::string bytes) : bytes_(std::move(bytes)) {}

  Expected<Stream> Open(uint8_t request, std::string_view message) override {
    auto [ours, theirs] = Must(SocketPair(SOCK_STREAM));
    agent_ = std::move(theirs);
    const std::jthread welcome([this] {
      char hello[64];
      Must(ReadSome(agent_.get(), hello));
      Say(Frame(0, protocol::kWelcome, wire::Encode(protocol::Welcome{1})));
    });
    Must(channel_->Greet(std::move(ours), {}, After(60s)));
    Stream stream = Must(channel_->Open(request, message));
    Say(bytes_);
    shutdown(agent_.get(), SHUT_WR);
    while (!channel_->closed_because()) std::this_thread::sleep_for(100us);
    return stream;
  }

  [[nodiscard]] const std::string& id() const override { return bytes_; }
  [[nodiscard]] Info Describe() const override { return {}; }
  [[nodiscard]] model::Environment Environment() const override { return {}; }
  [[nodiscard]] std::vector<LifecycleEvent> History() const override { return {}; }
  [[nodiscard]] std::string Console(uint64_t&) const override { return {}; }
  [[nodiscard]] std::shared_ptr<network::Link> Network() const override { return {}; }
  Status Pause() override { return NoMachine(); }
  Status Resume() override { return NoMachine(); }
  Status Hibernate() override { return NoMachine(); }
  Status Wake() override { return NoMachine(); }
  Status SetLifetime(std::optional<Millis>, std::optional<Millis>) override { return NoMachine(); }
  Expected<std::shared_ptr<Snapshot>> Capture() override { return NoMachine(); }
  Expected<image::Image> FreezeDisk() override { return NoMachine(); }
  Status LimitDiskWrites(uint64_t /*bytes*/) override { return NoMachine(); }
  Status DumpMemory(int) override { return NoMachine(); }
  Expected<std::string> Coverage() override { return NoMachine(); }

 private:
  static Failure NoMachine() { return Fail(Fault::kLab, "a stand-in has no machine"); }

  void Say(std::string_view bytes) const {
    for (size_t at = 0; at < bytes.size() && !channel_->closed_because(); at += 4096) {
      (void)WriteAll(agent_.get(), bytes.substr(at, 4096), After(1s));
    }
  }

  std::string bytes_;
  Fd agent_;
  std::shared_ptr<Channel> channel_ = std::make_shared<Channel>();
};

// A whole answer to a request about a file.
std::string Answer(std::string_view payload) {
  return Frame(1, protocol::kData, payload) +
         Frame(1, protocol::kEnd, wire::Encode(Ending{Ending::Kind::kExited}));
}

Expected<Result> Hear(const std::string& bytes) {
  StandIn box(bytes);
  Stream stream = Must(box.Open(protocol::kExec, ""));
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

TEST(Channel, NoListedNameLeadsOutOfItsFolder) {
  const auto list = [](const std::string& name) {
    StandIn box(Answer(wire::Encode(protocol::Listing{{{.name = "z"}, {.name = name}}})));
    return ListFolder(box, "/tmp");
  };
  EXPECT_EQ(Must(list("..a")).front().name, "..a");
  for (const std::string& name :
       std::vector<std::string>{"", ".", "..", "../x", "/etc/passwd", "a/b", {"..\0", 3}}) {
    EXPECT_THAT(ErrorOf(list(name)), HasSubstr("impossible listing")) << name;
  }
}

TEST(Channel, NoClaimedSizeIsBelieved) {
  const auto number = [](uint64_t value) { return wire::Encode(protocol::Number{value}); };
  // Of the list, of an entry, and of its name.
  for (const std::string& claim : {number(1ULL << 62), number(1) + number(1ULL << 62),
                                   number(1) + number(number(~0ULL).size()) + number(~0ULL)}) {
    StandIn box(Answer(claim));
    EXPECT_THAT(ErrorOf(ListFolder(box, "/tmp")), HasSubstr("malformed"));
  }

  StandIn longer(Answer("12345"));
  EXPECT_THAT(ErrorOf(GetSmallFile(longer, "/file", 4)), HasSubstr("larger than the limit"));
  StandIn unfinished(Frame(1, protocol::kData, "half"));
  EXPECT_THAT(ErrorOf(GetSmallFile(unfinished, "/file", 99)), HasSubstr("has stopped"));
  StandIn talkative(Answer("12345"));
  const Result result = Must(RunCommand(talkative, Shell("true", 1s), 3));
  EXPECT_EQ(std::pair(result.out, result.cut), std::pair(std::string("123"), true));
}

TEST(Channel, NothingCountsOutOfOrder) {
  StandIn late(Answer("whole") + Frame(1, protocol::kData, " and more"));
  EXPECT_EQ(Must(GetSmallFile(late, "/file", 99)), "whole");
  StandIn early(Answer("events before the tracer has begun"));
  EXPECT_THAT(ErrorOf(StartTrace(early, "")), HasSubstr("out of turn"));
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
