#include "client/client.h"

#include <csignal>
#include <thread>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "http/faults.h"
#include "http/message.h"
#include "http/sockets.h"

namespace blastcell::client {
namespace {

constexpr std::string_view kLost = "no answer from the server";
constexpr size_t kMaxReplyBytes = 256 << 20;
constexpr auto kReuseFor = 30s;  // Well within the server's patience with an idle connection.
constexpr int kRateLimitRetries = 30;

Failure Lost(const Error& error) { return Fail(Fault::kLab, kLost, ": ", error.message); }

Failure Refusal(const Json& body) {
  return Fail(http::FaultOf(Text(body, "code")), Text(body, "error", "the server refused"));
}

struct Request {
  std::string method;
  std::string target;
  http::Fields headers;
  std::string body;
  const Source* source = nullptr;
};

Request JsonRequest(const std::string& method, const std::string& target, const Json& body) {
  if (body.is_null()) return {method, target};
  return {method, target, {{"Content-Type", "application/json"}}, Dump(body)};
}

// A reply whose head has arrived.
struct Reply {
  std::shared_ptr<http::Connection> connection;
  std::unique_ptr<http::Reader> reader;
  http::Head head;

  [[nodiscard]] Status Into(const Sink& sink) const {
    const Source source = [&](std::span<char> into) -> Expected<size_t> {
      const auto count = reader->ReadBody(into, kNever);
      if (!count) return Lost(count.error());
      return *count;
    };
    TRY(Pump(source, sink));
    return {};
  }

  [[nodiscard]] Expected<Json> AsJson() const {
    std::string text;
    TRY(Into([&](std::string_view bytes) -> Status {
      text += bytes;
      if (text.size() <= kMaxReplyBytes) return {};
      return Fail(Fault::kLab, "the reply is larger than ", FormatSize(kMaxReplyBytes));
    }));
    if (text.empty()) return Json();
    auto json = ParseJson(text);
    if (json) return json;
    return Fail(Fault::kLab, "the server answered ", head.status,
                " with something that is not JSON: is it a blastcell server?");
  }

  [[nodiscard]] Status AsEvents(const EventHandler& handler) const {
    std::string pending;
    std::string event;
    return Into([&](std::string_view bytes) -> Status {
      size_t start = 0;
      size_t end = pending.size();
      pending += bytes;
      for (; (end = pending.find('\n', end)) != std::string::npos; start = ++end) {
        const std::string_view line = std::string_view(pending).substr(start, end - start);
        if (line.starts_with("event: ")) event = line.substr(7);
        if (!line.starts_with("data: ")) continue;
        const Json data = TRY(ParseJson(line.substr(6)));
        if (event == "error") return Refusal(data);
        TRY(handler(event, data));
      }
      pending.erase(0, start);
      if (pending.size() <= kMaxReplyBytes) return {};
      return Fail(Fault::kLab, "an event is larger than ", FormatSize(kMaxReplyBytes));
    });
  }
};

class HttpClient final : public Client {
 public:
  HttpClient(Endpoint endpoint, http::Address address, http::TlsContext tls)
      : endpoint_(std::move(endpoint)), address_(std::move(address)), tls_(std::move(tls)) {}

  Expected<Json> Call(const std::string& method, const std::string& target, const Json& body,
                      const Progress& progress) override {
    Request request = JsonRequest(method, target, body);
    if (progress) request.headers["Prefer"] = "progress";
    const Reply reply = TRY(Send(request));
    if (!reply.head.Header("content-type").starts_with("text/event-stream")) return JsonOf(reply);
    Json result;
    TRY(reply.AsEvents([&](const std::string& event, const Json& data) -> Status {
      if (event == "progress" && progress) progress(Text(data, "line"));
      if (event == "result") result = data;
      return {};
    }));
    Recycle(reply);
    return result;
  }

  Expected<Json> Upload(const std::string& method, const std::string& target,
                        const Source& source) override {
    return JsonOf(
        TRY(Send({method, target, {{"Content-Type", "application/octet-stream"}}, "", &source})));
  }

  Status Download(const std::string& target, const Sink& sink) override {
    const Reply reply = TRY(Send({"GET", target}));
    TRY(reply.Into(sink));
    Recycle(reply);
    return {};
  }

  Status Events(const std::string& method, const std::string& target, const Json& body,
                const EventHandler& handler) override {
    const Reply reply = TRY(Send(JsonRequest(method, target, body)));
    TRY(reply.AsEvents(handler));
    Recycle(reply);
    return {};
  }

  Expected<http::WebSocket> OpenWebSocket(const std::string& target) override {
    const std::string key = Base64(RandomBytes(16));
    const http::Fields headers{{"Connection", "Upgrade"},
                               {"Upgrade", "websocket"},
                               {"Sec-WebSocket-Version", "13"},
                               {"Sec-WebSocket-Key", key}};
    const Reply reply = TRY(Send({"GET", target, headers}));
    if (reply.head.Header("sec-websocket-accept") != http::WebSocketAccept(key)) {
      return Fail(Fault::kLab, "the server did not open a WebSocket");
    }
    return http::WebSocket(reply.connection, http::WebSocket::Side::kClient);
  }

 private:
  Expected<Json> JsonOf(const Reply& reply) {
    auto json = reply.AsJson();
    Recycle(reply);
    return json;
  }

  Expected<Fd> DialSocket() {
    if (endpoint_.socket.empty()) return http::DialTcp(address_, After(30s));
    return http::DialUnix(endpoint_.socket);
  }

  Expected<std::shared_ptr<http::Connection>> Dial() {
    for (const std::lock_guard lock(mutex_); !idle_.empty();) {
      auto [connection, since] = std::move(idle_.back());
      idle_.pop_back();
      if (Now() - since < kReuseFor && !connection->PeerGone()) return connection;
    }
    auto socket = DialSocket();
    if (!socket && endpoint_.revive) {
      TRY(endpoint_.revive());
      socket = DialSocket();
    }
    const std::string where = endpoint_.url.empty() ? "" : " at " + endpoint_.url;
    if (!socket) return Fail(Fault::kLab, kLost, where, ": ", socket.error().message);
    auto connection = std::make_shared<http::Connection>(std::move(*socket));
    if (tls_) {
      const Status secured = connection->ConnectTls(tls_, address_.host, After(30s));
      if (!secured) return Within(endpoint_.url, secured.error());
    }
    return connection;
  }

  void Recycle(const Reply& reply) {
    if (!reply.head.keep_alive || !reply.reader->done()) return;
    const std::lock_guard lock(mutex_);
    idle_.emplace_back(reply.connection, Now());
  }

  Expected<Reply> SendOnce(const Request& request) {
    http::Fields headers = request.headers;
    headers["Host"] = http::FormatAddress(address_);
    if (!endpoint_.key.empty()) headers["Authorization"] = "Bearer " + endpoint_.key;
    if (request.source != nullptr) {
      headers["Transfer-Encoding"] = "chunked";
    } else if (request.method != "GET") {
      headers["Content-Length"] = Cat(request.body.size());
    }
    Reply reply;
    reply.connection = TRY(Dial());
    http::Connection& connection = *reply.connection;
    const std::string line = Cat(request.method, " ", request.target, " HTTP/1.1");
    // A server that refuses early stops reading, and its reply says more than the failed write.
    Status sent = connection.Write(http::FormatHead(line, headers) + request.body, kNever);
    if (request.source != nullptr) {
      std::string chunk(256 << 10, '\0');
      for (size_t count = 1; sent && count > 0 && !connection.PeerGone();) {
        count = TRY((*request.source)(chunk));
        sent = connection.Write(http::FormatChunk({chunk.data(), count}), kNever);
      }
    }
    reply.reader = std::make_unique<http::Reader>(connection, http::Reader::Side::kReply);
    auto head = reply.reader->ReadHead(kNever);
    if (!head) return Lost(head.error());
    reply.head = std::move(*head);
    return reply;
  }

  // Succeeds with a reply that is no refusal.
  Expected<Reply> Send(const Request& request) {
    for (int retries = 0;; ++retries) {
      Reply reply = TRY(SendOnce(request));
      if (reply.head.status < 300) return reply;
      const Json body = TRY(JsonOf(reply));
      if (Text(body, "code") != "rate_limited" || request.source != nullptr ||
          retries == kRateLimitRetries) {
        return Refusal(body);
      }
      std::this_thread::sleep_for(1s);
    }
  }

  Endpoint endpoint_;
  http::Address address_;
  http::TlsContext tls_;
  std::mutex mutex_;
  std::vector<std::pair<std::shared_ptr<http::Connection>, Deadline>> idle_;
};

}  // namespace

Expected<std::unique_ptr<Client>> Client::Open(Endpoint endpoint) {
  http::Address address{"localhost", 80};
  http::TlsContext tls;
  if (endpoint.socket.empty()) {
    std::string url = Lower(Trim(endpoint.url));
    while (url.ends_with('/')) url.pop_back();
    if (url.ends_with("/v1")) url.resize(url.size() - 3);
    const bool secure = url.starts_with("https://");
    const std::string authority = url.substr(std::min<size_t>(secure ? 8 : 7, url.size()));
    const auto parsed = http::ParseAddress(authority, secure ? 443 : 80);
    if ((!secure && !url.starts_with("http://")) || !parsed ||
        authority.find_first_of("/@?") != std::string::npos) {
      return Fail(Fault::kBadInput, "'", Printable(endpoint.url),
                  "' is not a server's address such as https://lab.example:8443");
    }
    address = *parsed;
    if (secure) {
      tls = TRY(http::ClientTls(endpoint.authority));
      std::signal(SIGPIPE, SIG_IGN);  // OpenSSL writes without MSG_NOSIGNAL.
    }
  }
  return std::make_unique<HttpClient>(std::move(endpoint), std::move(address), std::move(tls));
}

Expected<Json> Client::Get(const std::string& target) { return Call("GET", target, Json(), {}); }

Expected<Json> Client::Post(const std::string& target) { return Call("POST", target, Json(), {}); }

Expected<Json> Client::Post(const std::string& target, const Json& body, const Progress& progress) {
  return Call("POST", target, body, progress);
}

Status Client::Delete(const std::string& target) {
  TRY(Call("DELETE", target, Json(), {}));
  return {};
}

bool ServerLost(const Error& error) { return error.message.starts_with(kLost); }

}  // namespace blastcell::client
