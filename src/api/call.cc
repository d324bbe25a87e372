#include "api/call.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "http/faults.h"

namespace blastcell::api {
namespace {

constexpr auto kReadPatience = 120s;        // For each piece of a body.
constexpr auto kWritePatience = 600s;       // A reader may sit in a pager.
constexpr size_t kMaxJsonValues = 200'000;  // Three bytes of text can take fifty of memory.

size_t CountOutsideStrings(std::string_view json, std::string_view marks) {
  size_t count = 0;
  bool quoted = false;
  for (size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') quoted = !quoted;
    if (!quoted && marks.find(json[at]) != marks.npos) ++count;
    if (quoted && json[at] == '\\') ++at;
  }
  return count;
}

}  // namespace

Call::Call(std::shared_ptr<http::Connection> connection, http::Reader& reader, http::Head head)
    : connection_(std::move(connection)),
      reader_(reader),
      head_(std::move(head)),
      body_(std::make_unique<Json>(Json::object())) {
  const size_t mark = head_.target.find('?');
  path_ = head_.target.substr(0, mark);
  if (mark != std::string::npos) query_ = http::ParseQuery(head_.target.substr(mark + 1));
  reusable_ = head_.keep_alive;
}

Call::~Call() = default;

const std::string& Call::Param(const std::string& name) const { return params_.at(name); }

std::string Call::Query(std::string_view name, std::string_view fallback) const {
  for (const auto& [key, value] : query_) {
    if (key == name) return value;
  }
  return std::string(fallback);
}

int64_t Call::QueryInteger(std::string_view name, int64_t fallback) const {
  return ParseInteger(Query(name)).value_or(fallback);
}

bool Call::QueryFlag(std::string_view name) const {
  const std::string value = Lower(Query(name));
  return value == "1" || value == "true";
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
      if (Lower(head_.Header("expect")) == "100-continue" && status_ == 0) {
        TRY(Write("HTTP/1.1 100 Continue\r\n\r\n"));
      }
    }
    const auto count = reader_.ReadBody(into, After(kReadPatience));
    if (!count) return Fail(Fault::kBadInput, "the body did not arrive: ", count.error().message);
    TRY(check(total += *count));
    return *count;
  };
}

Status Call::ReadJsonBody(size_t limit) {
  if (reader_.done()) return {};
  std::string text;
  TRY(Pump(Upload(limit), [&](std::string_view bytes) -> Status {
    text += bytes;
    return {};
  }));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) text = TRY(NormalizeText(text));
  if (CountOutsideStrings(text, ":") > kMaxJsonMembers) {
    return Fail(Fault::kBadInput, "the JSON has more than ", kMaxJsonMembers, " members");
  }
  if (CountOutsideStrings(text, ",[") > kMaxJsonValues) {
    return Fail(Fault::kBadInput, "the JSON has more than ", kMaxJsonValues, " values");
  }
  if (!Trim(text).empty()) *body_ = TRY(ParseJson(text));
  return {};
}

bool Call::Abandoned() const { return connection_->PeerGone(); }

Progress Call::progress() {
  if (head_.Header("prefer").find("progress") == std::string::npos) return NoProgress;
  return [this](std::string_view line) {
    const std::lock_guard lock(send_mutex_);
    if (BeginEvents()) (void)Send("progress", {{"line", line}});
  };
}

void Call::SetHeader(const std::string& name, std::string value) {
  reply_headers_[name] = std::move(value);
}

Status Call::Write(std::string_view bytes) {
  Status written = connection_->Write(bytes, After(kWritePatience));
  if (!written) reusable_ = false;
  return written;
}

Status Call::Begin(int status, const std::string& type, std::optional<size_t> length,
                   std::string_view bytes) {
  status_ = status;
  if (!reader_.done()) reusable_ = false;
  if (!type.empty()) SetHeader("Content-Type", type);
  if (!length) SetHeader("Transfer-Encoding", "chunked");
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

Status Call::Reply(int status, const Json& body) {
  const std::lock_guard lock(send_mutex_);
  if (stage_ != Stage::kEvents) return ReplyBytes(status, "application/json", Dump(body) + "\n");
  status_ = status;
  return Send("result", body);
}

Status Call::ReplyEmpty() {
  const std::lock_guard lock(send_mutex_);
  return stage_ == Stage::kEvents ? Reply(204, Json()) : ReplyBytes(204, "", "");
}

Status Call::ReplyBytes(int status, const std::string& type, std::string_view bytes) {
  stage_ = Stage::kAnswered;
  return Begin(status, type, bytes.size(), bytes);
}

Sink Call::ReplyStream(const std::string& type) {
  stage_ = Stage::kStreamPromised;
  SetHeader("Content-Type", type);
  return [this](std::string_view bytes) -> Status {
    if (bytes.empty()) return {};
    if (std::exchange(stage_, Stage::kStream) != Stage::kStream) TRY(Begin(200, "", {}));
    return Write(http::FormatChunk(bytes));
  };
}

Status Call::BeginEvents() {
  const std::lock_guard lock(send_mutex_);
  if (std::exchange(stage_, Stage::kEvents) == Stage::kEvents) return {};
  return Begin(200, "text/event-stream; charset=utf-8", {});
}

Status Call::Send(std::string_view event, const Json& data) {
  // ASCII only: some clients also split lines at U+0085 and U+2028.
  const std::string text = data.dump(-1, ' ', true, Json::error_handler_t::replace);
  const std::lock_guard lock(send_mutex_);
  return Write(http::FormatChunk(Cat("event: ", event, "\ndata: ", text, "\n\n")));
}

Expected<http::WebSocket> Call::AcceptWebSocket() {
  const std::string key = head_.Header("sec-websocket-key");
  if (Lower(head_.Header("upgrade")) != "websocket" || key.empty() ||
      head_.Header("sec-websocket-version") != "13" || !reader_.done()) {
    return Fail(Fault::kBadInput, "this route is a WebSocket (version 13)");
  }
  stage_ = Stage::kUpgraded;
  status_ = 101;
  TRY(Write(http::FormatHead(http::StatusLine(101),
                             {{"Connection", "Upgrade"},
                              {"Upgrade", "websocket"},
                              {"Sec-WebSocket-Accept", http::WebSocketAccept(key)}})));
  return http::WebSocket(connection_, http::WebSocket::Side::kServer);
}

Status Call::Pass(const http::Head& reply, const Source& body) {
  for (const char* name : {"Content-Disposition", "Retry-After"}) {
    if (reply.headers.contains(Lower(name))) SetHeader(name, reply.Header(Lower(name)));
  }
  const bool chunked = !reply.length && reply.status != 204;
  stage_ = chunked ? Stage::kStream : Stage::kAnswered;
  TRY(Begin(reply.status, reply.Header("content-type"),
            chunked ? std::nullopt : std::optional(reply.length.value_or(0))));
  TRY(Pump(body, [&](std::string_view bytes) {
    return chunked ? Write(http::FormatChunk(bytes)) : Write(bytes);
  }));
  return {};
}

Expected<std::shared_ptr<http::Connection>> Call::PassUpgrade(const http::Head& reply) {
  stage_ = Stage::kUpgraded;
  status_ = 101;
  TRY(Write(http::FormatHead(http::StatusLine(101), reply.headers)));
  return connection_;
}

Status Call::Refuse(int status, std::string_view code, const std::string& message) {
  Json body{{"error", message}, {"code", code}};
  if (path_.starts_with("/apiv2/")) {  // Where CAPE's clients look.
    body["error_value"] = message;
    body["detail"] =
        status == 429 ? "Request was throttled. Expected available in 1 seconds." : message;
  }
  if (stage_ == Stage::kEvents) {
    status_ = status;
    return Send("error", body);
  }
  reply_headers_.erase("Content-Disposition");
  if (status == 429 || status == 503) SetHeader("Retry-After", "1");
  return Reply(status, body);
}

bool Call::Finish(const Status& outcome) {
  const std::lock_guard lock(send_mutex_);
  if (stage_ == Stage::kUpgraded) return false;
  if (!outcome) {
    if (stage_ == Stage::kStream || stage_ == Stage::kAnswered) return false;
    const Fault fault = outcome.error().fault;
    (void)Refuse(too_large_ ? 413 : http::StatusOf(fault), http::CodeOf(fault),
                 outcome.error().message);
  }
  if (stage_ == Stage::kUnanswered) (void)ReplyEmpty();
  if (stage_ == Stage::kStreamPromised) (void)ReplyBytes(200, "", "");
  if (stage_ == Stage::kStream || stage_ == Stage::kEvents) (void)Write(http::FormatChunk(""));
  stage_ = Stage::kAnswered;
  return reusable_;
}

}  // namespace blastcell::api
