#include <algorithm>

#include "base/text.h"
#include "engine/network/helper/services/content.h"
#include "engine/network/helper/services/http_message.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

const char* ReasonFor(int status) {
  constexpr std::pair<int, const char*> kReasons[] = {{200, "OK"},
                                                      {201, "Created"},
                                                      {204, "No Content"},
                                                      {301, "Moved Permanently"},
                                                      {302, "Found"},
                                                      {304, "Not Modified"},
                                                      {400, "Bad Request"},
                                                      {401, "Unauthorized"},
                                                      {403, "Forbidden"},
                                                      {404, "Not Found"},
                                                      {429, "Too Many Requests"},
                                                      {500, "Internal Server Error"},
                                                      {502, "Bad Gateway"},
                                                      {503, "Service Unavailable"}};
  const auto* found = std::ranges::find(kReasons, status, &std::pair<int, const char*>::first);
  return found == std::end(kReasons) ? "Status" : found->second;
}

const HttpRule* RuleFor(const Conversation& conversation, const Request& request) {
  const std::string_view path = request.path;
  for (const HttpRule& rule : conversation.world.script().http) {
    if ((rule.scheme.empty() || (rule.scheme == "https") == conversation.tls) &&
        (rule.port == 0 || rule.port == conversation.target.port) &&
        (rule.method.empty() || rule.method == Lower(request.method)) &&
        Matches(rule.host, HostOf(conversation, request)) &&
        (Matches(rule.path, path) || Matches(rule.path, path.substr(0, path.find('?'))))) {
      return &rule;
    }
  }
  return nullptr;
}

void Respond(Conversation& conversation, const Request& request, const Receipt& receipt) {
  const HttpRule* rule = RuleFor(conversation, request);
  const int status = rule != nullptr ? rule->status : 200;
  const Head scripted{.lines = rule != nullptr ? rule->headers : std::vector<std::string>()};
  const Content content =
      status >= 300
          ? Page(Cat(status, " ", ReasonFor(status)))
          : ContentForRequest(request.method, HostOf(conversation, request), request.path,
                              request.head.Header("user-agent"), conversation.world.marks);
  std::string_view body = rule != nullptr && rule->has_body ? rule->body : content.bytes;
  if (status == 204 || status == 304) body = {};
  std::string type = scripted.Header("content-type");
  std::string head = Cat("HTTP/1.1 ", status, " ", ReasonFor(status), "\r\n");
  if (scripted.Header("server").empty()) head += "Server: nginx\r\n";
  if (type.empty()) head += Cat("Content-Type: ", type = content.type, "\r\n");
  for (const std::string& line : scripted.lines) head += line + "\r\n";
  head += Cat("Date: ", conversation.world.Date("%a, %d %b %Y %T GMT"),
              "\r\nContent-Length: ", body.size(),
              "\r\nConnection: ", request.keep_alive ? "keep-alive" : "close", "\r\n\r\n");
  if (request.method == "HEAD") body = {};

  receipt.Add({FieldOf<&model::HttpExchange::status>(status),
               FieldOf<&model::HttpExchange::response_type>(type),
               FieldOf<&model::HttpExchange::response_made_up>(true),
               FieldOf<&model::HttpExchange::scripted>(rule != nullptr)});
  receipt.Append(kResponseBody, body);
  const std::string_view first = body.substr(0, 16 << 10);  // A small answer is one segment.
  if (conversation.stream.Write(head.append(first)))
    conversation.stream.Write(body.substr(first.size()));
}

}  // namespace

void ServeHttp(Conversation& conversation) {
  Stream& stream = conversation.stream;
  while (const auto request = ReadRequest(stream)) {
    const Receipt receipt = NoteRequest(conversation, *request);
    if (request->method == "CONNECT") {
      receipt.Add({FieldOf<&model::HttpExchange::status>(200),
                   FieldOf<&model::HttpExchange::response_made_up>(true)});
      conversation.tunnel = true;
      return stream.Say("HTTP/1.1 200 Connection established\r\n");
    }
    if (Lower(request->head.Header("expect")) == "100-continue")
      stream.Say("HTTP/1.1 100 Continue\r\n");
    const auto keep = [&](std::string_view bytes) { receipt.Append(kRequestBody, bytes); };
    if (!ReadBody(stream, request->head, false, keep)) return;
    Respond(conversation, *request, receipt);
    if (!request->keep_alive) return;
  }
}

}  // namespace blastcell::network::helper
