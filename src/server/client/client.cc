#include "server/client/client.h"

#include <algorithm>
#include <thread>

#include "base/hash.h"
#include "base/text.h"
#include "codec/json.h"
#include "model/fault_code.h"
#include "server/client/dialer.h"
#include "server/http/message.h"

namespace blastcell::client {
namespace {

constexpr size_t kMaxReplyBytes = 256 << 20;
constexpr auto kReuseFor = 30s;  // Well within the server's patience with an idle connection.
constexpr int kRateLimitRetries = 30;
constexpr int kGatewayRetries = 3;  // For a GET, which can be repeated without harm.

// An error page that is not ours.
Failure ProxyRefusal(int status) {
  const std::string what = "a proxy answered " + http::StatusLine(status).substr(9);
  if (status >= 502 && status <= 504) return Lost({Fault::kLab, what});
  if (status == 413) return Fail(Fault::kBadInput, what, "; raise its limit on a request's size");
  return Fail(Fault::kLab, what, ", or this is no blastcell server");
}

// The gate has codes of its own.
Fault FaultOfRefusal(std::string_view code) {
  if (code == "rate_limited") return Fault::kBusy;
  if (code == "unauthorized" || code == "forbidden") return Fault::kBadInput;
  return model::FaultOf(code);
}

struct Request {
  std::string method;
  std::string target;
  http::Fields headers;
  std::string body;
  const Source* source = nullptr;
};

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

  [[nodiscard]] Expected<std::string> AsText() const {
    std::string text;
    TRY(Into([&](std::string_view bytes) -> Status {
      text += bytes;
      if (text.size() <= kMaxReplyBytes) return {};
      return Fail(Fault::kLab, "the reply is larger than ", FormatSize(kMaxReplyBytes));
    }));
    return text;
  }

  [[nodiscard]] Status AsEvents(const Listener& listener) const {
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
        const Received received{event, line.substr(6)};
        if (received.Is(api::kErrorEvent))
          return Failure(ErrorOf(TRY(received.As(api::kErrorEvent))));
        TRY(listener(received));
      }
      pending.erase(0, start);
      if (pending.size() <= kMaxReplyBytes) return {};
      return Fail(Fault::kLab, "an event is larger than ", FormatSize(kMaxReplyBytes));
    });
  }
};

class HttpClient final : public Client {
 public:
  HttpClient(std::shared_ptr<Dialer> dialer, std::function<Status()> revive)
      : dialer_(std::move(dialer)), revive_(std::move(revive)) {}

  Expected<std::string> Exchange(const std::string& method, const std::string& target,
                                 const std::string& body, const Progress& progress) override {
    Request request{method, target, {}, body};
    if (!body.empty()) request.headers["Content-Type"] = "application/json";
    if (progress) request.headers["Prefer"] = "progress, keep-alive";
    return ResultOf(TRY(Send(request)), progress);
  }

  Expected<std::string> ExchangeUpload(const std::string& method, const std::string& target,
                                       const Source& source) override {
    const Request request{
        method, target, {{"Content-Type", "application/octet-stream"}}, "", &source};
    return ResultOf(TRY(Send(request)), {});
  }

  Status Download(const std::string& target, const Sink& sink) override {
    const Reply reply = TRY(Send({"GET", target}));
    TRY(reply.Into(sink));
    Recycle(reply);
    return {};
  }

  Status Events(const std::string& method, const std::string& target,
                const Listener& listener) override {
    const Reply reply = TRY(Send({method, target}));
    TRY(reply.AsEvents(listener));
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
  // A slow call may answer with events, the last of which holds its result.
  Expected<std::string> ResultOf(const Reply& reply, const Progress& progress) {
    std::optional<std::string> result;
    if (reply.head.Header("content-type").starts_with("text/event-stream")) {
      TRY(reply.AsEvents([&](const Received& event) -> Status {
        if (event.Is(api::kProgressEvent) && progress)
          progress(TRY(event.As(api::kProgressEvent)).line);
        if (event.Is(api::kResultEvent)) result = event.data;
        return {};
      }));
    } else {
      result = TRY(reply.AsText());
    }
    Recycle(reply);
    if (result) return std::move(*result);
    return Lost({Fault::kLab, "the reply ended before its result"});
  }

  Expected<std::shared_ptr<http::Connection>> Dial() {
    for (const std::lock_guard lock(mutex_); !idle_.empty();) {
      auto [connection, since] = std::move(idle_.back());
      idle_.pop_back();
      if (Now() - since < kReuseFor && !connection->PeerGone()) return connection;
    }
    auto connection = dialer_->Dial();
    if (connection || !revive_ || !ServerLost(connection.error())) return connection;
    TRY(revive_());
    return dialer_->Dial();
  }

  void Recycle(const Reply& reply) {
    if (!reply.head.keep_alive || !reply.reader->done()) return;
    const std::lock_guard lock(mutex_);
    idle_.emplace_back(reply.connection, Now());
  }

  Expected<Reply> SendOnce(const Request& request) {
    TRY(dialer_->CheckNotFrozen());
    http::Fields headers = request.headers;
    headers.emplace("Prefer", "keep-alive");
    if (request.source != nullptr) {
      headers["Transfer-Encoding"] = "chunked";
    } else if (request.method != "GET") {
      headers["Content-Length"] = Cat(request.body.size());
    }
    Reply reply;
    reply.connection = TRY(Dial());
    http::Connection& connection = *reply.connection;
    dialer_->Watch(connection);
    // A server that refuses early stops reading, and its reply says more than the failed write.
    Status sent = connection.Write(
        dialer_->Head(request.method, request.target, headers) + request.body, kNever);
    if (request.source != nullptr) {
      std::string chunk(256 << 10, '\0');
      for (size_t count = 1; sent && count > 0 && !connection.PeerGone();) {
        count = TRY((*request.source)(chunk));
        sent = connection.Write(http::FormatChunk({chunk.data(), count}), kNever);
      }
    }
    if (!sent && sent.error().fault == Fault::kTimeout) return Failure(sent.error());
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
      const Expected<api::Refusal> refusal = ReadReply<api::Refusal>(TRY(reply.AsText()));
      Recycle(reply);
      const int status = reply.head.status;
      if (!refusal) {
        const bool passing = request.method == "GET" && (status == 502 || status == 503);
        if (!passing || retries >= kGatewayRetries) return ProxyRefusal(status);
      } else if (refusal->code != "rate_limited" || request.source != nullptr ||
                 retries >= kRateLimitRetries) {
        return Failure(ErrorOf(*refusal));
      }
      std::this_thread::sleep_for(1s);
    }
  }

  std::shared_ptr<Dialer> dialer_;
  std::function<Status()> revive_;
  std::mutex mutex_;
  std::vector<std::pair<std::shared_ptr<http::Connection>, Deadline>> idle_;
};

}  // namespace

Expected<std::unique_ptr<Client>> Client::Open(Endpoint endpoint) {
  auto dialer = TRY(Dialer::Open(endpoint));
  return std::make_unique<HttpClient>(std::move(dialer), std::move(endpoint.revive));
}

Status ReadReplyInto(std::string_view json, const codec::Type& type, void* value) {
  const Status read = codec::DecodeInto(json, type, value, "reply", codec::Unknown::kSkip);
  if (read) return {};
  return Fail(Fault::kLab, "the answer is not understood (", read.error().message,
              "): is it a blastcell server?");
}

Error ErrorOf(const api::Refusal& refusal) { return {FaultOfRefusal(refusal.code), refusal.error}; }

std::string WithQuery(std::string path, codec::View query, codec::View defaults) {
  const Json given = codec::ToJson(query);
  const Json usual = codec::ToJson(defaults);
  http::Query parameters;
  for (const codec::Property& property : query.type->properties) {
    const Json& value = Member(given, property.name);
    if (value == Member(usual, property.name) && !query.type->Requires(property)) continue;
    const auto add = [&](const Json& one) {
      parameters.emplace_back(property.name, one.is_string() ? one.get<std::string>() : Dump(one));
    };
    if (value.is_array()) {
      std::ranges::for_each(value, add);
    } else {
      add(value);
    }
  }
  return http::WithQuery(std::move(path), parameters);
}

}  // namespace blastcell::client
