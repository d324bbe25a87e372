#pragma once
#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "base/log.h"
#include "server/api/route.h"
#include "server/http/message.h"
#include "server/http/url.h"
#include "server/http/websocket.h"

namespace blastcell::api {

inline constexpr size_t kMaxJsonBody = 16 << 20;
inline constexpr uint64_t kMaxImportBytes = uint64_t{256} << 30;  // Of a snapshot or a template.

struct Peer {
  bool local = false;  // The state folder's owner, on the Unix socket: an admin without a key.
  std::string address;
};

// One request and its reply. A handler answers in exactly one way, or returns an error, which
// becomes {"error", "code"} with a fitting status (or an `error` event, once events have begun).
// Only Send, progress(), KeepAlive and Cut are thread-safe.
class Call {
 public:
  Call(std::shared_ptr<http::Connection> connection, http::Reader& reader, http::Head head,
       Peer peer);

  [[nodiscard]] const http::Head& head() const { return head_; }
  [[nodiscard]] const std::string& id() const { return id_; }  // For the audit log.
  [[nodiscard]] const Peer& peer() const { return peer_; }
  // The account of this host that made the call. Nothing for another host's, or behind a proxy.
  [[nodiscard]] std::optional<uid_t> PeerAccount() const;
  [[nodiscard]] const Caller& caller() const { return caller_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const http::Query& query() const { return query_; }
  [[nodiscard]] const std::string& Param(const std::string& name) const;  // {name} in the path.
  // As it was sent, or empty. For the gate and the audit log, which come before ReadRequest.
  [[nodiscard]] std::string RawParameter(std::string_view name) const;
  // For code that stands before many handlers: the query or the body, if the route's is a T.
  template <typename T>
  [[nodiscard]] const T* QueryAs() const {
    return static_cast<const T*>(typed_query_.As(codec::TypeOf<T>()));
  }
  template <typename T>
  [[nodiscard]] const T* BodyAs() const {
    return static_cast<const T*>(typed_body_.As(codec::TypeOf<T>()));
  }
  [[nodiscard]] const std::string& body_text() const { return body_text_; }  // Its JSON.
  // The raw body of a route with Route::upload. Past `limit` bytes it fails, with status 413.
  Source Upload(uint64_t limit);
  [[nodiscard]] bool Abandoned() const;  // Whether the client has hung up.

  // Where a slow handler says what it is doing. A client that sent `Prefer: progress` gets each
  // line as an event, and then the Reply as a `result` event; for others the lines are dropped.
  Progress progress();

  void Note(std::string detail) { note_ = std::move(detail); }  // For the audit log.
  // For a call that may end its own key, and should still be answered.
  void OutliveKey() { outlives_key_ = true; }
  void SetHeader(const std::string& name, std::string value);
  void SetStatus(int status) { reply_status_ = status; }  // In place of the route's.
  // `action` is run once the handler's result has been sent. If the handler fails or the caller has
  // gone, it is only destroyed.
  void OnDelivery(std::function<void()> action) { on_delivery_ = std::move(action); }
  Status Refuse(int status, std::string_view code, const std::string& message);
  template <typename T>
  Status Reply(int status, const T& body) {
    return ReplyJson(status, codec::ViewOf(body));
  }
  Status ReplyEmpty();  // 204.
  Status ReplyBytes(int status, const std::string& type, std::string_view bytes);
  // A 200 of any length. It begins with its first byte, so an earlier error is still a proper one;
  // a later error breaks the connection, which clients notice.
  Sink ReplyStream(const std::string& type);
  Sink ReplyAttachment();  // As ReplyStream, for bytes that a browser should only save.
  Status BeginEvents();    // Server-sent events.
  template <typename Payload>
  Status Send(const Event<Payload>& event, const std::type_identity_t<Payload>& data) {
    return SendEvent(event.name, codec::ViewOf(data));
  }
  Expected<http::WebSocket> AcceptWebSocket();
  // Passes on another server's reply. After a 101, the connection is the caller's to splice.
  Status Pass(const http::Head& reply, const Source& body);
  Expected<std::shared_ptr<http::Connection>> PassUpgrade(const http::Head& reply);

  // For the router and the server.
  void SetCaller(Caller caller) { caller_ = std::move(caller); }
  void SetParams(http::Fields params) { params_ = std::move(params); }
  void SetDialect(const Dialect& dialect) { dialect_ = &dialect; }
  Status ReadRequest(const Route& route);
  Status Deliver(codec::View result);  // The handler's.
  // How a reply may begin before the handler has it, if it is slow: as events, or as JSON with this
  // status. By default it may not.
  enum class Early { kNever, kEvents, kJson };
  void AllowEarlyReply(Early form, int status);
  // Sends a few bytes that mean nothing if the call has been quiet, lest a proxy drop it. It does
  // not wait for the client.
  void KeepAlive();
  void Cut();  // Breaks the connection, unless the call may outlive its key.
  bool Finish(const Status& outcome);  // Returns whether the connection can take another request.
  [[nodiscard]] const std::string& note() const { return note_; }
  [[nodiscard]] int status() const { return status_; }

 private:
  enum class Stage {
    kUnanswered,
    kStreamPromised,
    kStream,
    kEvents,
    kPadded,
    kAnswered,
    kUpgraded
  };
  struct Typed {
    const codec::Type* type = nullptr;
    std::shared_ptr<void> value;

    void* Make(const codec::Type& its_type);
    [[nodiscard]] const void* As(const codec::Type& wanted) const {
      return type == &wanted ? value.get() : nullptr;
    }
  };

  Status ReplyJson(int status, codec::View body);
  Status SendEvent(std::string_view name, codec::View data);
  Status Begin(int status, const std::string& type, std::optional<size_t> length,
               std::string_view bytes = {});
  Status Write(std::string_view bytes);
  Status WritePiece(std::string_view bytes);  // Of a body without a length; none ends it.
  Status Upgrade(http::Fields headers);
  Status PassEvents(const Source& body);
  [[nodiscard]] bool Prefers(std::string_view word) const;

  std::shared_ptr<http::Connection> connection_;
  http::Reader& reader_;
  http::Head head_;
  Peer peer_;
  std::string id_;
  Caller caller_;
  std::string path_;
  http::Query query_;
  http::Fields params_;
  Typed typed_query_;
  Typed typed_body_;
  std::string body_text_;
  const Dialect* dialect_ = nullptr;
  int reply_status_ = 200;
  std::function<void()> on_delivery_;
  std::string note_;
  http::Fields reply_headers_;
  std::recursive_mutex send_mutex_;  // For the headers above, and all that follows.
  Stage stage_ = Stage::kUnanswered;
  Early early_form_ = Early::kNever;
  int early_status_ = 0;
  std::function<void()> websocket_heartbeat_;
  bool within_event_ = false;  // Of one that is being passed on.
  std::atomic<int> status_ = 0;
  std::atomic<Deadline> quiet_since_ = Now();
  std::atomic<bool> body_read_;
  std::atomic<bool> outlives_key_ = false;
  bool reusable_ = true;
  bool too_large_ = false;
};

// The outcome of work that was given up because its Call is Abandoned.
inline Failure HungUp() { return Fail(Fault::kCancelled, "the caller hung up"); }

}  // namespace blastcell::api
