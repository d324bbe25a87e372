#include "engine/network/helper/services/http_message.h"

#include "base/hash.h"
#include "base/text.h"
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

std::optional<Head> ReadHead(Stream& stream, bool (*wanted)(std::string_view first_line)) {
  Head head;
  for (size_t start = 0, searched = 0;;) {
    const std::string_view bytes = stream.buffered().substr(0, kMaxHeadBytes);
    const size_t end = bytes.find('\n', searched);
    if (end == std::string_view::npos) {
      searched = bytes.size();
      if (searched == kMaxHeadBytes || !stream.Fill()) return std::nullopt;
      continue;
    }
    const std::string_view line = Trim(bytes.substr(start, end - start));
    start = searched = end + 1;
    if (line.empty() && !head.first_line.empty()) {
      stream.Take(start);
      return head;
    }
    if (!head.first_line.empty()) {
      head.lines.emplace_back(line);
    } else if (head.first_line = line; !line.empty() && !wanted(line)) {
      return std::nullopt;
    }
  }
}

std::string WithoutPort(std::string_view authority) {
  authority.remove_prefix(authority.rfind('@') + 1);
  if (!authority.ends_with(']')) authority = authority.substr(0, authority.rfind(':'));
  return CanonicalHost(authority);
}

bool ReadChunks(Stream& stream, const Consumer& consumer) {
  for (;;) {
    const auto line = stream.RawLine();
    if (!line) return false;
    const int64_t size = ParseInteger(Trim(Cursor(*line).Until(';')), 16).value_or(-1);
    if (size < 0) consumer(*line);
    if (size == 0) break;
    if (size < 0 || !stream.Read(size, consumer) || !stream.Line()) return false;
  }
  while (const auto trailer = stream.Line()) {
    if (trailer->empty()) return true;
  }
  return false;
}

}  // namespace

bool LooksLikeHttp(std::string_view first) {
  Cursor cursor(first.substr(0, 40));
  const std::string method = cursor.Until(' ');
  const std::string target = Lower(cursor.rest());
  const auto capital = [](char c) { return (c >= 'A' && c <= 'Z') || c == '-'; };
  return method.size() >= 3 && std::ranges::all_of(method, capital) &&
         (target.starts_with('/') || target.starts_with("* http/") ||
          target.starts_with("http://") || target.starts_with("https://") ||
          (method == "CONNECT" && !target.empty()));
}

std::string Head::Header(std::string_view lower_case_name) const {
  for (const std::string_view line : lines) {
    const size_t colon = line.find(':');
    if (colon == lower_case_name.size() && Lower(line.substr(0, colon)) == lower_case_name) {
      return std::string(Trim(line.substr(colon + 1)));
    }
  }
  return "";
}

std::optional<Request> ReadRequest(Stream& stream) {
  auto head = ReadHead(stream, LooksLikeHttp);
  if (!head) return std::nullopt;
  Request request{std::move(*head)};
  Cursor cursor(request.head.first_line);
  request.method = cursor.Until(' ');
  request.path = cursor.Take(cursor.rest().rfind(" HTTP/"));
  request.host = WithoutPort(request.head.Header("host"));
  if (request.method == "CONNECT") {
    request.host = WithoutPort(request.path);
  } else if (const size_t scheme = request.path.find("://"); scheme < request.path.find('/')) {
    // As sent to a proxy. A URL parser would refuse the malformed targets that exploits send.
    Cursor url(std::string_view(request.path).substr(scheme + 3));
    request.host = WithoutPort(url.Until('/'));
    request.path = Cat("/", url.rest());
  }
  request.keep_alive =
      cursor.rest() == " HTTP/1.1" && Lower(request.head.Header("connection")) != "close";
  return request;
}

std::optional<Response> ReadResponse(Stream& stream) {
  auto head = ReadHead(stream, [](std::string_view line) { return line.starts_with("HTTP/"); });
  if (!head) return std::nullopt;
  Cursor cursor(head->first_line);
  cursor.Until(' ');
  const int status = std::max<int64_t>(ParseInteger(cursor.Take(3)).value_or(0), 0);
  return Response{std::move(*head), status};
}

bool ReadBody(Stream& stream, const Head& head, bool to_the_end, const Consumer& consumer) {
  if (Lower(head.Header("transfer-encoding")).ends_with("chunked"))
    return ReadChunks(stream, consumer);
  const int64_t length = ParseInteger(head.Header("content-length")).value_or(-1);
  if (length >= 0) return stream.Read(length, consumer);
  if (to_the_end) stream.ReadToEnd(consumer);
  return !to_the_end;
}

std::string HostOf(const Conversation& conversation, const Request& request) {
  if (!request.host.empty()) return request.host;
  return conversation.server_name.empty() ? conversation.Host() : conversation.server_name;
}

Receipt NoteRequest(const Conversation& conversation, const Request& request) {
  for (const char* header : {"authorization", "proxy-authorization"}) {
    const Command offered(request.head.Header(header));
    if (offered.verb == "BASIC") {
      // What is not Base64 is kept as it was sent: a credential is evidence either way.
      const std::string decoded = FromBase64(offered.argument).value_or(offered.argument);
      Cursor cursor(decoded);
      std::string user = cursor.Until(':');
      conversation.NoteCredential("http", std::move(user), std::string(cursor.rest()));
    } else if (!offered.verb.empty()) {
      conversation.NoteCredential("http", "", request.head.Header(header));
    }
  }
  return conversation.Note(
      Kind::kHttp, {FieldOf<&model::HttpExchange::method>(request.method),
                    FieldOf<&model::HttpExchange::host>(HostOf(conversation, request)),
                    FieldOf<&model::HttpExchange::path>(request.path),
                    FieldOf<&model::HttpExchange::tls>(conversation.tls),
                    FieldOf<&model::HttpExchange::port>(conversation.target.port),
                    FieldOf<&model::HttpExchange::user_agent>(request.head.Header("user-agent")),
                    FieldOf<&model::HttpExchange::headers>(Join(request.head.lines, "\n"))});
}

}  // namespace blastcell::network::helper
