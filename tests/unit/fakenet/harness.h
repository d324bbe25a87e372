#pragma once
#include <algorithm>
#include <stdexcept>

#include "base/wire.h"
#include "engine/network/helper/packets.h"
#include "engine/network/helper/passive_ports.h"
#include "engine/network/helper/tls.h"

// The helper's services over memory, for the unit tests and the fuzzers.
namespace blastcell::network::helper {

class MemoryTransport final : public Transport {
 public:
  MemoryTransport(std::string_view input, size_t piece) : input_(input), piece_(piece) {}
  size_t Read(std::span<char> into) override {
    const size_t count = input_.copy(into.data(), std::min(into.size(), piece_));
    input_.remove_prefix(count);
    return count;
  }
  bool Readable(Millis) override { return !input_.empty(); }
  bool Write(std::string_view bytes) override {
    output += bytes;
    return true;
  }
  void EndWriting() override {}
  std::string output;

 private:
  std::string_view input_;
  size_t piece_;
};

// Keeps receipts, and throws on one that is too large for the real server.
class MemoryServer final : public Server {
 public:
  void Tell(const Notice& notice) override {
    if (wire::Encode(notice).size() > kMaxMessageBytes) throw std::length_error("a notice");
    for (const Field& field : notice.fields) {
      if (notice.fields.size() > 1 && field.value.size() > kMaxTextBytes)
        throw std::length_error(field.name);
      fields[{notice.kind, field.name}].push_back(field.value);
    }
  }
  Answer Ask(Notice) override { return {}; }
  std::map<std::pair<Kind, std::string>, std::vector<std::string>> fields;
};

struct Harness {
  explicit Harness(Script script = {}, const Order& start = {})
      : world(server, start, std::move(script)) {}

  // Sends `input` in pieces of that size, and returns the answer.
  std::string Talk(uint16_t port, std::string_view input, size_t piece = SIZE_MAX) {
    MemoryTransport transport(input, piece);
    Conversation conversation(facilities, guest, {target, port}, transport);
    const Plan plan = world.Decide("tcp", conversation.target);
    conversation.Record(model::Transport::kTcp, plan);
    Converse(conversation, plan.rule);
    return transport.output;
  }
  Reply Send(uint16_t port, std::string_view payload) {
    return datagrams.Handle(guest, {target, port}, payload).reply;
  }
  const std::vector<std::string>& Values(Kind kind, const char* name) {
    return server.fields[{kind, name}];
  }

  MemoryServer server;
  World world;
  Tls tls{server};
  PassivePorts passive_ports{0s};
  const Facilities facilities{world, tls, passive_ports};
  Datagrams datagrams{world};
  const Endpoint guest{Address::Parse("10.0.2.15").value(), 40000};
  Address target = Address::Parse("192.0.2.1").value();
};

// What real clients send: the start of the property tests' mutations, and the fuzzers' corpus.
struct Seed {
  const char* service;
  uint16_t port;
  std::string bytes;
};

inline std::vector<Seed> TcpSeeds() {
  using namespace std::string_literals;
  return {
      {"http", 81,
       "POST /a.png?b HTTP/1.1\r\nHost: a.example:81\r\nAuthorization: Basic "
       "YTpi\r\nTransfer-Encoding: chunked\r\n\r\n"
       "3\r\nabc\r\n0\r\n\r\nGET http://b.example/c.pdf HTTP/1.1\r\n\r\nCONNECT c.example:25 "
       "HTTP/1.1\r\n\r\n"},
      {"smtp", 25,
       "EHLO a\r\nAUTH PLAIN AGEAYg==\r\nAUTH LOGIN\r\nYQ==\r\nYg==\r\nMAIL FROM:<a@b>\r\nRCPT TO: "
       "c@d\r\nDATA\r\n"
       "Subject: s\r\n\r\n..x\r\n.\r\nQUIT\r\n"},
      {"ftp", 21,
       "USER a\r\nPASS b\r\nCWD c\r\nPWD\r\nPASV\r\nRETR d\r\nEPSV\r\nSIZE e.gz\r\nQUIT\r\n"},
      {"pop3", 110, "CAPA\r\nUSER a\r\nPASS b\r\nLIST\r\nRETR 1\r\nQUIT\r\n"},
      {"irc", 443, "PASS p\r\nNICK n\r\nUSER u 0 * :r\r\nJOIN #a,#b k\r\nPING :x\r\nQUIT\r\n"},
      {"telnet", 23,
       "\xff\xfd\x01\xff\xfa\x18x\xff\xf0root\r\0admin\r\n/bin/busybox ABC; id\nexit\r\n"s},
      {"mqtt", 1883,
       "\x10\x14\0\x04MQTT\x05\xc0\0\x3c\0\0\x01i\0\x01u\0\x01p\x32\x07\0\x01t\0\x01\0m\x82\x07\0\x02\0\0\x01s\x01\xc0\0\xe0\0"s},
      {"syslog", 514, "<13>one line\n9 <13>sized"},
      {"dns", 53,
       "\0\x1b\0\x01\x01\0\0\x01\0\0\0\0\0\0\x01x\x07"
       "example\0\0\x21\0\x01"s}};
}

inline std::vector<Seed> UdpSeeds() {
  using namespace std::string_literals;
  return {
      {"dns", 53,
       "\0\x01\x01\0\0\x01\0\0\0\0\0\0\x01x\x07"
       "example\0\0\x01\0\x01"s},
      {"dhcp", 67, "\x01" + std::string(235, '\0') + "\x63\x82\x53\x63\x35\x01\x01\x0c\x01h\xff"},
      {"ntp", 123, "#" + std::string(47, '\0')},
      {"tftp", 69, "\0\x01x.tar\0octet\0"s},
      {"syslog", 514, "<13>a message"}};
}

}  // namespace blastcell::network::helper
