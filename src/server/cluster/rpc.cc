#include "server/cluster/rpc.h"

#include <sys/socket.h>

#include <thread>

#include "base/hash.h"
#include "base/log.h"
#include "codec/json.h"
#include "model/fault_code.h"
#include "server/cluster/tunnel.h"

namespace blastcell::cluster {
namespace {

// Either a result, which may be null, or an error with its code.
struct RpcReply {
  std::optional<codec::Any> result;
  std::optional<std::string> error;
  std::optional<std::string> code;
};
BOOST_DESCRIBE_STRUCT(RpcReply, (), (result, error, code))

// What a dialled call has beside the members of its request.
struct TunnelAddress {
  std::string tunnel;
};
BOOST_DESCRIBE_STRUCT(TunnelAddress, (), (tunnel))

RpcReply RpcReplyOf(const Expected<codec::Any>& result) {
  if (result) return {.result = *result};
  return {.error = result.error().message,
          .code = std::string(model::CodeOf(result.error().fault))};
}

}  // namespace

Rpc::Rpc(Nats& nats, const Settings& settings)
    : nats_(nats), settings_(settings), run_(NewId("run")) {}

Expected<codec::Any> Rpc::Send(const std::string& run, const std::string& name,
                               const std::string& request, Millis wait) {
  const auto text = nats_.Request(nats_.Subject(Cat("call.", run, ".", name)), request, wait);
  if (!text) return Within("the worker does not answer", text.error());
  const auto reply = TRY(Read<RpcReply>(*text, name));
  if (reply.error) return Fail(model::FaultOf(reply.code.value_or("")), *reply.error);
  return reply.result.value_or(codec::Any());
}

Expected<Fd> Rpc::OpenTunnel(const std::string& run, const std::string& name, codec::View request) {
  const std::string tunnel = nats_.Subject("tunnel." + NewId("t"));
  Subscription ours = TRY(nats_.Subscribe(tunnel + ".back"));
  Json message = codec::ToJson(request);
  message.update(codec::ToJson(TunnelAddress{tunnel}));
  TRY(Send(run, name, Dump(message), 5s));
  auto [near, far] = TRY(SocketPair(SOCK_STREAM));
  RunTunnel(nats_, std::move(far), std::move(ours), tunnel + ".out", settings_.lease);
  return std::move(near);
}

void Rpc::AcceptTunnels(const std::string& name,
                        std::function<Expected<Fd>(const std::string&)> handler) {
  handlers_[name] = [this, name, handler = std::move(handler)](
                        const std::string& request) -> Expected<codec::Any> {
    const std::string tunnel = TRY(Read<TunnelAddress>(request, name)).tunnel;
    Subscription ours = TRY(nats_.Subscribe(tunnel + ".out"));
    Fd socket = TRY(handler(request));
    RunTunnel(nats_, std::move(socket), std::move(ours), tunnel + ".back", settings_.lease);
    return codec::Any();
  };
}

void Rpc::Answer(const Message& message) try {
  const auto handler = handlers_.find(message.subject.substr(message.subject.rfind('.') + 1));
  const Expected<codec::Any> result = handler == handlers_.end()
                                          ? Fail(Fault::kLab, "the worker does not know this call")
                                          : handler->second(message.data);
  nats_.Publish(message.reply, codec::Encode(RpcReplyOf(result)));
} catch (const std::exception& error) {
  Log("cannot answer ", message.subject, ": ", error.what());
}

Status Rpc::Listen() {
  const Subscription calls = TRY(nats_.Subscribe(nats_.Subject(Cat("call.", run_, ".*"))));
  std::thread([this, calls] {
    for (;;) {
      try {
        if (const auto call = calls.Next(1h)) std::thread(&Rpc::Answer, this, *call).detach();
      } catch (const std::system_error& error) {
        Log("cannot start a thread for a call: ", error.what());
      }
    }
  }).detach();
  return {};
}

}  // namespace blastcell::cluster
