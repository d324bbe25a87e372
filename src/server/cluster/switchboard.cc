#include "server/cluster/switchboard.h"

#include <sys/socket.h>

#include <thread>

#include "base/hash.h"
#include "base/json.h"
#include "base/log.h"
#include "server/cluster/tunnel.h"
#include "server/http/faults.h"

namespace blastcell::cluster {

Switchboard::Switchboard(Nats& nats, const Settings& settings)
    : nats_(nats), settings_(settings), run_(NewId("run")) {}

Expected<Json> Switchboard::Call(const std::string& run, const std::string& name,
                                 const Json& request, Millis wait) {
  const auto reply = nats_.Request(nats_.Subject(Cat("call.", run, ".", name)), Dump(request), wait)
                         .and_then(ParseJson);
  if (!reply) return Within("the worker does not answer", reply.error());
  if (reply->contains("result")) return Member(*reply, "result");
  return Fail(http::FaultOf(Text(*reply, "code")), Text(*reply, "error"));
}

Expected<Fd> Switchboard::Dial(const std::string& run, const std::string& name, Json request) {
  const std::string tunnel = nats_.Subject("tunnel." + NewId("t"));
  Subscription ours = TRY(nats_.Subscribe(tunnel + ".back"));
  request["tunnel"] = tunnel;
  TRY(Call(run, name, request));
  auto [near, far] = TRY(SocketPair(SOCK_STREAM));
  RunTunnel(nats_, std::move(far), std::move(ours), tunnel + ".out", settings_.lease);
  return std::move(near);
}

void Switchboard::OnCall(const std::string& name,
                         std::function<Expected<Json>(const Json&)> handler) {
  handlers_[name] = std::move(handler);
}

void Switchboard::OnDial(const std::string& name,
                         std::function<Expected<Fd>(const Json&)> handler) {
  OnCall(name, [this, handler = std::move(handler)](const Json& request) -> Expected<Json> {
    const std::string tunnel = Text(request, "tunnel");
    Subscription ours = TRY(nats_.Subscribe(tunnel + ".out"));
    Fd socket = TRY(handler(request));
    RunTunnel(nats_, std::move(socket), std::move(ours), tunnel + ".back", settings_.lease);
    return Json();
  });
}

void Switchboard::Answer(const Message& message) try {
  const auto handler = handlers_.find(message.subject.substr(message.subject.rfind('.') + 1));
  const Expected<Json> result = handler == handlers_.end()
                                    ? Fail(Fault::kLab, "the worker does not know this call")
                                    : ParseJson(message.data).and_then(handler->second);
  nats_.Publish(message.reply, result ? Dump({{"result", *result}})
                                      : Dump({{"error", result.error().message},
                                              {"code", http::CodeOf(result.error().fault)}}));
} catch (const std::exception& error) {
  Log("cannot answer ", message.subject, ": ", error.what());
}

Status Switchboard::Listen() {
  const Subscription calls = TRY(nats_.Subscribe(nats_.Subject(Cat("call.", run_, ".*"))));
  std::thread([this, calls] {
    for (;;) {
      try {
        if (const auto call = calls.Next(1h))
          std::thread(&Switchboard::Answer, this, *call).detach();
      } catch (const std::system_error& error) {
        Log("cannot start a thread for a call: ", error.what());
      }
    }
  }).detach();
  return {};
}

}  // namespace blastcell::cluster
