#include "engine/network/helper/conversation.h"

#include <algorithm>

#include "engine/network/helper/passive_ports.h"
#include "engine/network/helper/relay.h"
#include "engine/network/helper/services/services.h"
#include "engine/network/helper/tls.h"
#include "protocol/marks.h"

namespace blastcell::network::helper {
namespace {

constexpr auto kGreetingDelay = 50ms;  // A client that speaks first gets this long to do so.
constexpr auto kSlowClient = 500ms;    // For each further piece of its first bytes.
constexpr auto kBetweenOffers = 100ms;
constexpr size_t kEnoughToTell = 24;
constexpr int kMaxLayers = 4;

struct Service {
  const char* name;
  void (*serve)(Conversation&);
  bool (*recognize)(std::string_view first_bytes);
  std::vector<uint16_t> greets_on;  // Ports where the server speaks first.
  uint16_t tls_port = 0;            // Where it does so after a TLS handshake.
};

void RecordAll(Conversation& conversation) {
  conversation.stream.ReadToEnd(
      [&](std::string_view bytes) { conversation.receipt.Append(kDataBody, bytes); });
}

// Waits for the client's next bytes, or its end. False if the client is found to wait for ours.
bool Speaks(Conversation& conversation) {
  Stream& stream = conversation.stream;
  if (!conversation.world.marks || !stream.buffered().empty()) return true;
  while (!stream.transport().Listen(kBetweenOffers)) {
    if (conversation.world.offers != conversation.offers_seen) return false;
  }
  conversation.offers_seen = conversation.world.offers;
  return true;
}

// A client that waits is offered a command. If it waits again, we end our side.
void ServeUnknown(Conversation& conversation) {
  Stream& stream = conversation.stream;
  for (bool offered = false;;) {
    if (Speaks(conversation)) {
      if (stream.Peek().empty()) return;
      conversation.receipt.Append(kDataBody, stream.Take(SIZE_MAX));
    } else if (std::exchange(offered, true)) {
      return;
    } else {
      const std::string command = protocol::MarkedCode(protocol::kCommandMark);
      conversation.offers_seen = conversation.world.offers;
      conversation.receipt.Append(kReplyBody, command);
      stream.Write(command);
    }
  }
}

const Service kUnknown = {"unknown", ServeUnknown, nullptr, {}};
const Service kServices[] = {{"http", ServeHttp, LooksLikeHttp, {}},
                             {"irc", ServeIrc, LooksLikeIrc, {}},
                             {"mqtt", ServeMqtt, LooksLikeMqtt, {}},
                             {"syslog", ServeSyslog, LooksLikeSyslog, {}},
                             {"dns", ServeDns, LooksLikeDnsOverTcp, {}},
                             {"smtp", ServeSmtp, LooksLikeSmtp, {25, 587, 2525}, 465},
                             {"ftp", ServeFtp, nullptr, {21, 2121}, 990},
                             {"pop3", ServePop3, nullptr, {110}, 995},
                             {"telnet", ServeTelnet, nullptr, {23, 2323}, 992}};

const Service* Find(const std::function<bool(const Service&)>& wanted) {
  const auto* found = std::ranges::find_if(kServices, wanted);
  return found == std::end(kServices) ? nullptr : found;
}

const Service* Recognize(Stream& stream) {
  for (;;) {
    const std::string_view first = stream.buffered();
    const Service* found =
        Find([&](const Service& s) { return s.recognize != nullptr && s.recognize(first); });
    if (found != nullptr || first.size() >= kEnoughToTell || first.ends_with('\n') ||
        !stream.Readable(kSlowClient) || !stream.Fill()) {
      return found;
    }
  }
}

// Null if the guest sent nothing, or nothing but a TLS handshake.
const Service* Choose(Conversation& conversation, const PortRule* rule) {
  Stream& stream = conversation.stream;
  const uint16_t port = conversation.target.port;
  const Service* scripted =
      Find([&](const Service& s) { return rule != nullptr && rule->service == s.name; });
  for (int layer = 0; layer < kMaxLayers; ++layer) {
    const Service* greeter = Find([&](const Service& s) {
      if (s.tls_port == port && !conversation.tls) return false;
      if (scripted != nullptr) return &s == scripted && !s.greets_on.empty();
      return std::ranges::count(s.greets_on, port) > 0 || (s.tls_port == port && port != 0);
    });
    if (greeter != nullptr && stream.buffered().empty() && !stream.Readable(kGreetingDelay))
      return greeter;
    if (!Speaks(conversation)) return scripted != nullptr ? scripted : &kUnknown;
    if (stream.Peek().empty()) {
      if (layer > 0)
        NoteTlsFailure(conversation,
                       "the client left after the handshake, as one that pins a key does",
                       /*refused=*/false);
      return nullptr;
    }
    if (StartsTls(stream)) {
      if (!conversation.StartTls()) return nullptr;
      continue;
    }
    if (scripted != nullptr) return scripted;
    const Service* found = Recognize(stream);
    // "USER" and "PASS" start IRC, but also an impatient FTP or POP3 client.
    if (greeter != nullptr && (found == nullptr || found->serve == ServeIrc)) return greeter;
    return found != nullptr ? found : &kUnknown;
  }
  return &kUnknown;
}

}  // namespace

bool Conversation::StartTls() { return facilities.tls.Accept(*this); }

void Converse(Conversation& conversation, const PortRule* rule) {
  if (rule != nullptr && !rule->body.empty()) {
    conversation.receipt.Add({FieldOf<&model::Connection::service>(kUnknown.name)});
    conversation.receipt.Append(kReplyBody, rule->body);
    conversation.stream.Write(rule->body);
    conversation.stream.transport().EndWriting();
    return RecordAll(conversation);
  }
  for (int layer = 0; layer < kMaxLayers; ++layer) {
    const Service* service = Choose(conversation, layer == 0 ? rule : nullptr);
    if (service == nullptr) return;
    conversation.receipt.Add({FieldOf<&model::Connection::service>(service->name)});
    service->serve(conversation);
    if (!std::exchange(conversation.tunnel, false)) break;
  }
  // Whatever the service did not understand is evidence too.
  conversation.stream.transport().EndWriting();
  RecordAll(conversation);
}

void Serve(const Facilities& facilities, const Endpoint& guest, const Endpoint& target,
           SocketTransport& socket) {
  Conversation conversation(facilities, guest, target, socket);
  const Plan plan = facilities.world.Decide("tcp", target);
  conversation.Record(model::Transport::kTcp, plan);
  if (plan.action == Plan::Action::kRefuse) return socket.ResetOnClose();
  if (plan.action != Plan::Action::kFake) return Relay(conversation, socket, plan);
  if (!facilities.passive_ports.Serve(conversation, socket)) Converse(conversation, plan.rule);
}

}  // namespace blastcell::network::helper
