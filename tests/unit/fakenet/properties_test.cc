// Seeded, so that a failure comes back; RC_PARAMS=seed=N tries others.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "tests/unit/fakenet/harness.h"

namespace blastcell::network::helper {
namespace {

[[maybe_unused]] const int kSeeded = setenv("RC_PARAMS", "seed=5 max_success=300", 0);

size_t Below(size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, limit)); }
std::string AnyBytes() { return *rc::gen::container<std::string>(rc::gen::arbitrary<char>()); }

std::string Mutated(std::string bytes) {
  for (size_t edits = 1 + Below(4); edits > 0; --edits) {
    bytes.replace(Below(bytes.size() + 1), Below(4), AnyBytes().substr(0, Below(5)));
  }
  return bytes;
}

RC_GTEST_PROP(Properties, SegmentsDoNotChangeWhatIsRecorded, ()) {
  const Seed seed = TcpSeeds().at(Below(TcpSeeds().size()));
  Harness whole;
  Harness split;
  whole.Talk(seed.port, seed.bytes);
  split.Talk(seed.port, seed.bytes, 1 + Below(20));
  RC_ASSERT(split.server.fields.size() == whole.server.fields.size());
  for (const auto& [key, values] : whole.server.fields) {
    RC_ASSERT(Join(split.server.fields[key], "") == Join(values, ""));
  }
}

RC_GTEST_PROP(Properties, DamagedInputIsStillListedAndEnds, ()) {
  const Seed tcp = TcpSeeds().at(Below(TcpSeeds().size()));
  const Seed udp = UdpSeeds().at(Below(UdpSeeds().size()));
  Harness lab;
  lab.Talk(tcp.port, Mutated(tcp.bytes), 1 + Below(200));
  lab.Send(udp.port, Mutated(udp.bytes));
  RC_ASSERT(lab.Values(Kind::kConnection, "protocol") ==
            (std::vector{FieldOf<&model::Connection::protocol>(model::Transport::kTcp).value,
                         FieldOf<&model::Connection::protocol>(model::Transport::kUdp).value}));
}

RC_GTEST_PROP(Properties, AChunkedBodyArrivesIntact, ()) {
  std::string request = "PUT / HTTP/1.1\r\nTransfer-Encoding: Chunked\r\n\r\n";
  std::string body;
  for (size_t chunks = Below(5); chunks > 0; --chunks) {
    const std::string chunk = AnyBytes() + "\r\n";
    request += Cat(Hex(std::string(1, static_cast<char>(chunk.size()))), ";x=y\r\n", chunk, "\r\n");
    body += chunk;
  }
  Harness lab;
  lab.Talk(80, request + "0\r\nTrailer: z\r\n\r\nGET /next HTTP/1.1\r\n\r\n", 1 + Below(50));
  RC_ASSERT(Join(lab.Values(Kind::kHttp, "body"), "") == body);
  RC_ASSERT(lab.Values(Kind::kHttp, "path").back() == "/next");
}

RC_GTEST_PROP(Properties, AMailArrivesIntact, ()) {
  std::string sent = "HELO a\r\nDATA\r\n";
  std::string mail;
  for (const std::string& line : Split(".\n..\n" + AnyBytes(), '\n')) {
    sent += Cat(line.starts_with('.') ? "." : "", line, "\r\n");
    mail += line + "\r\n";
  }
  Harness lab;
  lab.Talk(25, sent + ".\r\nQUIT\r\n", 1 + Below(50));
  RC_ASSERT(Join(lab.Values(Kind::kSmtp, "message"), "") == mail);
}

RC_GTEST_PROP(Properties, TheRecorderKeepsEveryByte, ()) {
  const std::string bytes = "\xfe\xfe\xfe\xfe\xfe" + AnyBytes();
  Harness lab;
  lab.Talk(4444, bytes, 1 + Below(50));
  lab.Send(4444, bytes);
  RC_ASSERT(Join(lab.Values(Kind::kConnection, "data"), "") == bytes + bytes);
}

}  // namespace
}  // namespace blastcell::network::helper
