#include "engine/network/helper/relay.h"

#include <deque>
#include <thread>

#include "engine/network/helper/services/http_message.h"
#include "engine/network/helper/services/services.h"
#include "engine/network/helper/tls.h"

namespace blastcell::network::helper {
namespace {

constexpr size_t kMaxPipelined = 1000;

// Listens to both directions of one connection, each on its own thread.
class Observer {
 public:
  Observer(Conversation& conversation, const Plan& plan)
      : conversation_(conversation), plan_(plan) {}

  void WatchGuest() {
    Stream& stream = conversation_.stream;
    const std::string_view first = stream.Peek();
    if (LooksLikeHttp(first)) {
      Name("http");
      WatchRequests();
    } else if (LooksLikePostgres(first)) {
      Name("postgres");
      WatchPostgres(conversation_);
    } else if (!first.empty()) {
      Name("unknown");
    }
    stream.ReadToEnd(
        [&](std::string_view bytes) { conversation_.receipt.Append(kDataBody, bytes); });
  }

  void WatchHost(Stream& stream) {
    while (!stream.Peek().empty() && WatchResponse(stream)) {
    }
    Receipt stage;
    stream.ReadToEnd([&](std::string_view bytes) {
      if (plan_.action == Plan::Action::kPeer) conversation_.receipt.Append(kReplyBody, bytes);
      Archive(stage, "", bytes);
    });
  }

 private:
  struct Pending {
    Receipt receipt;
    std::string method, path;
  };

  void Name(const char* service) const {
    conversation_.receipt.Add({FieldOf<&model::Connection::service>(service)});
  }

  void WatchRequests() {
    while (const auto request = ReadRequest(conversation_.stream)) {
      const Receipt receipt = NoteRequest(conversation_, *request);
      {
        const std::lock_guard lock(mutex_);
        if (pending_.size() == kMaxPipelined) return;
        pending_.push_back({receipt, request->method, request->path.substr(0, kMaxTextBytes)});
      }
      const auto keep = [&](std::string_view bytes) { receipt.Append(kRequestBody, bytes); };
      if (!ReadBody(conversation_.stream, request->head, false, keep)) return;
    }
  }

  bool WatchResponse(Stream& stream) {
    std::unique_lock lock(mutex_);
    if (pending_.empty()) return false;
    const Pending request = pending_.front();
    lock.unlock();
    const auto response = ReadResponse(stream);
    if (!response) return false;
    const int status = response->status;
    if (status < 200 && status != 101) return true;
    lock.lock();
    pending_.pop_front();
    lock.unlock();
    request.receipt.Add(
        {FieldOf<&model::HttpExchange::status>(status),
         FieldOf<&model::HttpExchange::response_type>(response->head.Header("content-type"))});
    if (status == 101 || request.method == "CONNECT") return false;
    if (request.method == "HEAD" || status == 204 || status == 304) return true;
    Receipt stage;
    return ReadBody(stream, response->head, true, [&](std::string_view bytes) {
      request.receipt.Append(kResponseBody, bytes);
      Archive(stage, request.path, bytes);
    });
  }

  void Archive(Receipt& stage, const std::string& path, std::string_view bytes) const {
    if (plan_.action != Plan::Action::kAllowed) return;
    if (!stage) {
      stage = conversation_.Note(Kind::kSecondStage,
                                 {FieldOf<&model::SecondStage::host>(plan_.host),
                                  FieldOf<&model::SecondStage::port>(conversation_.target.port),
                                  FieldOf<&model::SecondStage::path>(path)});
    }
    stage.Append(kSecondStageBody, bytes);
  }

  Conversation& conversation_;
  const Plan& plan_;
  std::mutex mutex_;
  std::deque<Pending> pending_;
};

// If the guest starts TLS, ends it here and starts another towards the host.
bool OpenUp(Conversation& conversation, Stream& from_host, const std::string& allowed_host) {
  conversation.stream.Peek();
  if (!StartsTls(conversation.stream)) return true;
  if (!conversation.StartTls()) return false;
  const bool by_address = Address::Parse(allowed_host) && IsHostName(conversation.server_name);
  const Status connected = conversation.facilities.tls.Connect(
      from_host, by_address ? conversation.server_name : allowed_host);
  if (!connected) {
    conversation.receipt.Add({FieldOf<&model::Connection::reason>(
        "TLS with the real host failed: " + connected.error().message)});
  }
  return connected.has_value();
}

// Passes on one direction to its end.
void RunDirection(Server& server, const std::function<void()>& watch, Stream& from, Stream& to) {
  try {
    watch();
    from.ReadToEnd([](std::string_view) {});
  } catch (const std::exception&) {
    server.TellOnce(Cut::kFailure);
  }
  to.transport().EndWriting();
}

}  // namespace

void Relay(Conversation& conversation, SocketTransport& guest, const Plan& plan) {
  Server& server = conversation.world.server();
  Fd socket = server
                  .Ask({.type = Notice::Type::kConnect,
                        .id = conversation.receipt.id(),
                        .text = plan.host,
                        .port = conversation.target.port})
                  .fd;
  if (!socket) return guest.ResetOnClose();
  SocketTransport host(std::move(socket));
  Stream from_host(host);
  Stream& from_guest = conversation.stream;

  const bool is_peer = plan.action == Plan::Action::kPeer;
  const bool inspect = is_peer || conversation.world.inspect_allowed();
  if (inspect && !is_peer && guest.SpeaksBefore(host) &&
      !OpenUp(conversation, from_host, plan.host)) {
    return guest.ResetOnClose();
  }
  from_guest.ForwardTo(from_host.transport());
  from_host.ForwardTo(from_guest.transport());
  Observer observer(conversation, plan);
  const std::jthread back([&] {
    RunDirection(
        server,
        [&] {
          if (inspect) observer.WatchHost(from_host);
        },
        from_host, from_guest);
  });
  RunDirection(
      server,
      [&] {
        if (inspect) observer.WatchGuest();
      },
      from_guest, from_host);
  guest.DoneReading();
}

}  // namespace blastcell::network::helper
