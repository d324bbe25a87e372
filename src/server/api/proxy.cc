#include "server/api/proxy.h"

#include <thread>

#include "server/api/gate.h"

namespace blastcell::api {
namespace {

// Repeats a read until it has an outcome, or the caller has gone.
template <typename Read>
auto Patiently(const Call& call, Read read) -> decltype(read(kNever)) {
  while (!call.Abandoned()) {
    auto result = read(After(250ms));
    if (result) return result;
    if (result.error().fault != Fault::kTimeout) {
      return Fail(Fault::kLab, "the connection to the worker broke");
    }
  }
  return HungUp();
}

// Until `from` ends, `to` fails or the caller has gone.
void Copy(const Call& call, http::Connection& from, http::Connection& to) {
  char chunk[65536];
  const auto read = [&](Deadline deadline) { return from.Read(chunk, deadline); };
  while (const size_t count = Patiently(call, read).value_or(0)) {
    if (!to.Write({chunk, count}, kNever)) break;
  }
}

}  // namespace

Proxy::Proxy(Call& call, Fd socket) : call_(call), worker_(std::move(socket)) {}

Status Proxy::SendUpload() {
  bool refused = false;  // Then its reply says why.
  const auto sent = Pump(call_.Upload(UINT64_MAX), [&](std::string_view bytes) {
    Status written = worker_.Write(http::FormatChunk(bytes), kNever);
    refused = !written;
    return written;
  });
  if (!sent && !refused) return Failure(sent.error());
  (void)worker_.Write(http::FormatChunk(""), kNever);
  return {};
}

Expected<int> Proxy::Send(const Route& route, const std::string& body) {
  // The caller's key stays here: the gate has had its say.
  http::Fields headers{{"Host", "localhost"}};
  const Caller& caller = call_.caller();
  headers[kCallerHeader] = Cat(NameOf(caller.role), " ", caller.name, " ", caller.key_id);
  for (const char* name :
       {"content-type", "prefer", "sec-websocket-key", "sec-websocket-version"}) {
    if (call_.head().headers.contains(name)) headers[name] = call_.head().Header(name);
  }
  if (route.status == 101) headers.insert({{"Connection", "Upgrade"}, {"Upgrade", "websocket"}});
  if (route.upload) headers["Transfer-Encoding"] = "chunked";
  if (!body.empty()) headers["Content-Length"] = Cat(body.size());
  http::Query query = call_.query();
  std::erase_if(query, [](const auto& parameter) { return parameter.first == "access_token"; });
  const std::string line =
      Cat(route.method, " ", http::WithQuery(call_.path(), query), " HTTP/1.1");
  (void)worker_.Write(http::FormatHead(line, headers) + body, kNever);
  if (route.upload) TRY(SendUpload());
  reply_ = TRY(Patiently(call_, [&](Deadline deadline) { return reader_.ReadHead(deadline); }));
  return reply_.status;
}

Expected<size_t> Proxy::ReadBody(std::span<char> into) {
  return Patiently(call_, [&](Deadline deadline) { return reader_.ReadBody(into, deadline); });
}

Status Proxy::PassReply() {
  if (reply_.status != 101) return call_.Pass(reply_, std::bind_front(&Proxy::ReadBody, this));
  const auto caller = TRY(call_.PassUpgrade(reply_));
  const std::jthread inbound([&] { Copy(call_, *caller, worker_); });
  Copy(call_, worker_, *caller);
  worker_.Shutdown();
  caller->Shutdown();
  return {};
}

Expected<std::string> Proxy::ReadReply() {
  std::string text;
  TRY(Pump(std::bind_front(&Proxy::ReadBody, this), [&](std::string_view bytes) {
    text += bytes;
    return Status();
  }));
  return text;
}

}  // namespace blastcell::api
