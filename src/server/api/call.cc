#include "server/api/call.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "base/text_file.h"
#include "model/fault_code.h"
#include "server/api/ascii_json.h"
#include "server/api/origin.h"
#include "server/api/request_reader.h"
#include "server/http/faults.h"
#include "server/http/peer_account.h"

namespace blastcell::api {
namespace {

constexpr auto kReadPatience = 120s;    // For each piece of a body.
constexpr auto kWritePatience = 600s;   // A reader may sit in a pager.
constexpr size_t kMaxSmallBody = 4096;  // Without a key, or for a route that takes none.
constexpr auto kHeartbeat = 5s;
// A reply that begins early gives up its status, so it waits until a proxy might soon give up.
constexpr auto kProxyPatience = 30s;
constexpr size_t kMaxPassedBytes = 256 << 20;

}  // namespace

Call::Call(std::shared_ptr<http::Connection> connection, http::Reader& reader, http::Head head,
           Peer peer)
    : connection_(std::move(connection)),
      reader_(reader),
      head_(std::move(head)),
      peer_(std::move(peer)),
      id_(NewId("call")),
      body_read_(reader.done()) {
  const size_t mark = head_.target.find('?');
  path_ = head_.target.substr(0, mark);
  if (mark != std::string::npos) query_ = http::ParseQuery(head_.target.substr(mark + 1));
  reusable_ = head_.keep_alive && !head_.http_1_0;
}

std::optional<uid_t> Call::PeerAccount() const {
  return ViaProxy(head_) ? std::nullopt : http::PeerAccount(connection_->socket());
}

const std::string& Call::Param(const std::string& name) const { return params_.at(name); }

std::string Call::RawParameter(std::string_view name) const {
  for (const auto& [key, value] : query_) {
    if (key == name) return value;
  }
  return "";
}

Source Call::Upload(uint64_t limit) {
  return [this, limit, total = uint64_t{0},
          begun = false](std::span<char> into) mutable -> Expected<size_t> {
    const auto check = [&](uint64_t size) -> Status {
      too_large_ = size > limit;
      if (!too_large_) return {};
      return Fail(Fault::kBadInput, "the body is larger than ", FormatSize(limit));
    };
    if (!std::exchange(begun, true)) {
      TRY(check(head_.length.value_or(0)));
      if (Lower(head_.Header("expect")) == "100-continue" && status_ == 0 && !head_.http_1_0) {
        const std::lock_guard lock(send_mutex_);
        TRY(Write("HTTP/1.1 100 Continue\r\n\r\n"));
      }
    }
    const auto count = reader_.ReadBody(into, After(kReadPatience));
    if (!count) return Fail(Fault::kBadInput, "the body did not arrive: ", count.error().message);
    TRY(check(total += *count));
    quiet_since_ = Now();
    body_read_ = reader_.done();
    return *count;
  };
}

void* Call::Typed::Make(const codec::Type& its_type) {
  type = &its_type;
  value = its_type.make();
  return value.get();
}

Status Call::ReadRequest(const Route& route) {
  reply_status_ = route.status;
  if (route.query_type != nullptr) {
    TRY(ReadQuery(query_, route.query_type(), typed_query_.Make(route.query_type())));
  }
  if (route.upload) return {};
  if (!reader_.done()) {
    const bool small = route.body_type == nullptr || route.role == Role::kAnyone;
    TRY(Pump(Upload(small ? kMaxSmallBody : kMaxJsonBody), [&](std::string_view bytes) -> Status {
      body_text_ += bytes;
      return {};
    }));
  }
  body_text_ = TRY(NormalizeText(body_text_));
  if (route.body_type != nullptr) {
    return ReadBody(body_text_, route.body_type(), typed_body_.Make(route.body_type()),
                    route.unknown_members);
  }
  codec::Any ignored;
  return ReadBody(body_text_, codec::TypeOf<codec::Any>(), &ignored, route.unknown_members);
}

bool Call::Abandoned() const { return connection_->PeerGone(); }

void Call::Cut() {
  if (!outlives_key_) connection_->Shutdown();
}

bool Call::Prefers(std::string_view word) const {
  return head_.Header("prefer").find(word) != std::string::npos;
}

void Call::AllowEarlyReply(Early form, int status) {
  const std::lock_guard lock(send_mutex_);
  early_form_ = form;
  early_status_ = status;
}

void Call::KeepAlive() {
  const std::unique_lock lock(send_mutex_, std::try_to_lock);
  const auto quiet = Now() - quiet_since_.load();
  if (!lock || quiet < kHeartbeat || !connection_->Writable()) return;
  if (websocket_heartbeat_) {
    quiet_since_ = Now();
    return websocket_heartbeat_();
  }
  const bool proxied = ViaProxy(head_);
  // A client that is this bare may not know that an event stream can hold comments.
  const bool bare = !head_.headers.contains("accept") && !head_.headers.contains("connection");
  if (peer_.local || (bare && !proxied && !Prefers("keep-alive"))) return;

  if (stage_ == Stage::kUnanswered && body_read_ && early_form_ != Early::kNever) {
    const bool pressing = proxied && quiet >= kProxyPatience;
    if (Prefers("keep-alive") || Prefers("progress") ||
        (pressing && early_form_ == Early::kEvents)) {
      (void)BeginEvents();
    } else if (pressing && early_status_ != 204) {
      stage_ = Stage::kPadded;
      (void)Begin(early_status_, "application/json", {});
    }
  }
  if (stage_ == Stage::kEvents && !within_event_) (void)WritePiece(": keep-alive\n\n");
  if (stage_ == Stage::kPadded) (void)WritePiece(" ");
}

Progress Call::progress() {
  if (!Prefers("progress")) return NoProgress;
  return [this](std::string_view line) {
    const std::lock_guard lock(send_mutex_);
    if (BeginEvents()) (void)Send(kProgressEvent, {std::string(line)});
  };
}

void Call::SetHeader(const std::string& name, std::string value) {
  const std::lock_guard lock(send_mutex_);
  reply_headers_[name] = std::move(value);
}

Status Call::Write(std::string_view bytes) {
  const std::lock_guard lock(send_mutex_);
  Status written = connection_->Write(bytes, After(kWritePatience));
  if (!written) reusable_ = false;
  quiet_since_ = Now();
  return written;
}

Status Call::WritePiece(std::string_view bytes) {
  if (!head_.http_1_0) return Write(http::FormatChunk(bytes));
  if (bytes.empty()) connection_->ResetOnClose(false);
  return Write(bytes);
}

Status Call::Begin(int status, const std::string& type, std::optional<size_t> length,
                   std::string_view bytes) {
  status_ = status;
  if (!body_read_) reusable_ = false;
  if (!type.empty()) SetHeader("Content-Type", type);
  if (!length && head_.http_1_0) connection_->ResetOnClose(true);
  if (!length && !head_.http_1_0) SetHeader("Transfer-Encoding", "chunked");
  if (!length) SetHeader("X-Accel-Buffering", "no");  // nginx would hold it back.
  if (length && status != 204) SetHeader("Content-Length", Cat(*length));
  if (!reusable_) SetHeader("Connection", "close");
  // Whatever a browser is sent stays inert, unless the handler says otherwise.
  reply_headers_.emplace("Content-Security-Policy",
                         "default-src 'none'; frame-ancestors 'none'; sandbox");
  SetHeader("X-Content-Type-Options", "nosniff");
  SetHeader("Referrer-Policy", "no-referrer");
  SetHeader("Cache-Control", "no-store");
  if (head_.method == "HEAD") bytes = {};
  return Write(Cat(http::FormatHead(http::StatusLine(status), reply_headers_), bytes));
}

Status Call::ReplyJson(int status, codec::View body) {
  return ReplyBytes(status, "application/json", codec::Encode(body) + "\n");
}

Status Call::Deliver(codec::View result) {
  const std::function<void()> action = std::exchange(on_delivery_, nullptr);
  if (result.type->shape == codec::Type::Shape::kOptional && codec::IsNull(result)) return {};
  TRY(ReplyJson(reply_status_, result));
  if (action) action();
  return {};
}

Status Call::ReplyEmpty() { return ReplyBytes(204, "", ""); }

Status Call::ReplyBytes(int status, const std::string& type, std::string_view bytes) {
  const std::lock_guard lock(send_mutex_);
  if (stage_ == Stage::kEvents) {
    status_ = status;
    const codec::Any data = codec::Decode<codec::Any>(bytes, "reply").value_or(codec::Any());
    return SendEvent(status < 400 ? kResultEvent.name : kErrorEvent.name, codec::ViewOf(data));
  }
  if (std::exchange(stage_, Stage::kAnswered) != Stage::kPadded) {
    return Begin(status, type, bytes.size(), bytes);
  }
  // Success has been promised, so an error must break the connection to be noticed.
  status_ = status;
  if (status >= 400) reusable_ = false;
  if (!bytes.empty()) TRY(WritePiece(bytes));
  return status < 400 ? WritePiece("") : Status();
}

Sink Call::ReplyStream(const std::string& type) {
  const std::lock_guard lock(send_mutex_);
  stage_ = Stage::kStreamPromised;
  SetHeader("Content-Type", type);
  return [this](std::string_view bytes) -> Status {
    if (bytes.empty()) return {};
    const std::lock_guard sending(send_mutex_);
    if (std::exchange(stage_, Stage::kStream) != Stage::kStream) TRY(Begin(200, "", {}));
    return WritePiece(bytes);
  };
}

Sink Call::ReplyAttachment() {
  SetHeader("Content-Disposition", "attachment");
  return ReplyStream(kOctetStream);
}

Status Call::BeginEvents() {
  const std::lock_guard lock(send_mutex_);
  if (std::exchange(stage_, Stage::kEvents) == Stage::kEvents) return {};
  return Begin(200, "text/event-stream; charset=utf-8", {});
}

Status Call::SendEvent(std::string_view name, codec::View data) {
  // Some clients also split lines at U+0085 and U+2028.
  const std::string line = AsciiJson(data);
  const std::lock_guard lock(send_mutex_);
  return WritePiece(Cat("event: ", name, "\ndata: ", line, "\n\n"));
}

Status Call::Upgrade(http::Fields headers) {
  // A browser insists that one of the subprotocols which it offers is chosen.
  for (const std::string& offer : Split(head_.Header("sec-websocket-protocol"), ',')) {
    if (Trim(offer) == "blastcell") headers["Sec-WebSocket-Protocol"] = "blastcell";
  }
  const std::lock_guard lock(send_mutex_);
  stage_ = Stage::kUpgraded;
  status_ = 101;
  return Write(http::FormatHead(http::StatusLine(101), headers));
}

Expected<http::WebSocket> Call::AcceptWebSocket() {
  // The Upgrade header is not asked for: a stock nginx drops it, but still tunnels after a 101.
  const std::string key = head_.Header("sec-websocket-key");
  if (key.empty() || head_.Header("sec-websocket-version") != "13" || !reader_.done()) {
    return Fail(Fault::kBadInput, "this route is a WebSocket (version 13)");
  }
  TRY(Upgrade({{"Connection", "Upgrade"},
               {"Upgrade", "websocket"},
               {"Sec-WebSocket-Accept", http::WebSocketAccept(key)}}));
  http::WebSocket socket(connection_, http::WebSocket::Side::kServer);
  const std::lock_guard lock(send_mutex_);
  websocket_heartbeat_ = socket.Heartbeat();
  return socket;
}

Status Call::PassEvents(const Source& body) {
  TRY(BeginEvents());
  std::string end;
  const auto passed = Pump(body, [&](std::string_view bytes) {
    end += bytes;
    end.erase(0, end.size() - std::min<size_t>(end.size(), 2));
    const std::lock_guard lock(send_mutex_);
    within_event_ = end != "\n\n";
    return WritePiece(bytes);
  });
  if (passed) return {};
  const std::lock_guard lock(send_mutex_);
  stage_ = Stage::kStream;  // Perhaps within an event, so the connection must break.
  return Failure(passed.error());
}

Status Call::Pass(const http::Head& reply, const Source& body) {
  const std::string type = reply.Header("content-type");
  if (type.starts_with(kEventStream)) return PassEvents(body);
  std::unique_lock lock(send_mutex_);
  if (stage_ != Stage::kUnanswered) {  // It has begun early.
    lock.unlock();
    std::string bytes;
    TRY(Pump(body, [&](std::string_view more) -> Status {
      bytes += more;
      if (bytes.size() <= kMaxPassedBytes) return {};
      return Fail(Fault::kLab, "the worker's reply is larger than ", FormatSize(kMaxPassedBytes));
    }));
    return ReplyBytes(reply.status, type, bytes);
  }
  for (const char* name : {"Content-Disposition", "Retry-After"}) {
    if (reply.headers.contains(Lower(name))) SetHeader(name, reply.Header(Lower(name)));
  }
  const bool chunked = !reply.length && reply.status != 204;
  stage_ = chunked ? Stage::kStream : Stage::kAnswered;
  TRY(Begin(reply.status, type, chunked ? std::nullopt : std::optional(reply.length.value_or(0))));
  lock.unlock();
  TRY(Pump(body,
           [&](std::string_view bytes) { return chunked ? WritePiece(bytes) : Write(bytes); }));
  return {};
}

Expected<std::shared_ptr<http::Connection>> Call::PassUpgrade(const http::Head& reply) {
  TRY(Upgrade(reply.headers));
  return connection_;
}

Status Call::Refuse(int status, std::string_view code, const std::string& message) {
  const Refusal refusal{message, std::string(code)};
  const std::string body =
      dialect_ != nullptr ? dialect_->refusal(status, refusal) : codec::Encode(refusal);
  const std::lock_guard lock(send_mutex_);
  reply_headers_.erase("Content-Disposition");
  if (status == 429 || status == 503) SetHeader("Retry-After", "1");
  return ReplyBytes(status, "application/json", body + "\n");
}

bool Call::Finish(const Status& outcome) {
  on_delivery_ = nullptr;  // What it holds is gone by the time that the caller hears of an error.
  const std::lock_guard lock(send_mutex_);
  if (stage_ == Stage::kUpgraded) return false;
  if (!outcome) {
    if (stage_ == Stage::kStream || stage_ == Stage::kAnswered) return false;
    const Fault fault = outcome.error().fault;
    (void)Refuse(too_large_ ? 413 : http::StatusOf(fault), model::CodeOf(fault),
                 outcome.error().message);
  }
  if (stage_ == Stage::kUnanswered || stage_ == Stage::kPadded) (void)ReplyEmpty();
  if (stage_ == Stage::kEvents && early_status_ == 204 && status_ == 200) (void)ReplyEmpty();
  if (stage_ == Stage::kStreamPromised) (void)ReplyBytes(200, "", "");
  if (stage_ == Stage::kStream || stage_ == Stage::kEvents) (void)WritePiece("");
  stage_ = Stage::kAnswered;
  return reusable_;
}

}  // namespace blastcell::api
