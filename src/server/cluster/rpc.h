#pragma once
#include <functional>

#include "server/cluster/nats.h"

namespace blastcell::cluster {

// Calls between processes, through NATS, so that a worker opens no port. A process is known by its
// `run`, an id that is new at every start. A call that nobody answers is kTimeout.
//
// A request is a described struct that names its call as `kName` (server/cluster/messages.h). If
// the call has a result, the request names its type as `Reply`.
class Rpc {
 public:
  Rpc(Nats& nats, const Settings& settings);
  [[nodiscard]] const std::string& run() const { return run_; }

  template <typename Request>
  auto Call(const std::string& run, const Request& request, Millis wait = 5s) {
    const Expected<codec::Any> result = Send(run, Request::kName, codec::Encode(request), wait);
    if constexpr (requires { typename Request::Reply; }) {
      return result.and_then([](const codec::Any& reply) {
        return Read<typename Request::Reply>(reply.json, Request::kName);
      });
    } else {
      return result ? Status() : Failure(result.error());
    }
  }

  template <typename Request>
  Expected<Fd> Dial(const std::string& run, const Request& request) {
    return OpenTunnel(run, Request::kName, codec::ViewOf(request));
  }

  // Before Listen. Each call gets a thread. `handler` takes the request, and returns a Status or an
  // Expected<Reply>.
  template <typename Request>
  void OnCall(auto handler) {
    handlers_[Request::kName] = [handler](const std::string& text) -> Expected<codec::Any> {
      const auto request = TRY(Read<Request>(text, Request::kName));
      if constexpr (requires { typename Request::Reply; }) {
        const typename Request::Reply reply = TRY(handler(request));
        return codec::Any{codec::Encode(reply)};
      } else {
        TRY(handler(request));
        return codec::Any();
      }
    };
  }

  // As OnCall. The socket that `handler` returns is joined to the caller's.
  template <typename Request>
  void OnDial(const std::function<Expected<Fd>(const Request&)>& handler) {
    AcceptTunnels(Request::kName, [handler](const std::string& text) {
      return Read<Request>(text, Request::kName).and_then(handler);
    });
  }

  Status Listen();  // Until the process ends.

 private:
  // The other process may be of a later release.
  template <typename T>
  static Expected<T> Read(const std::string& text, const std::string& name) {
    Expected<T> value = codec::Decode<T>(text, name, codec::Unknown::kSkip);
    if (!value) return Fail(Fault::kLab, "a message is damaged: ", value.error().message);
    return value;
  }

  Expected<codec::Any> Send(const std::string& run, const std::string& name,
                            const std::string& request, Millis wait);
  Expected<Fd> OpenTunnel(const std::string& run, const std::string& name, codec::View request);
  void AcceptTunnels(const std::string& name,
                     std::function<Expected<Fd>(const std::string& request)> handler);
  void Answer(const Message& message);

  Nats& nats_;
  const Settings& settings_;
  const std::string run_;
  std::map<std::string, std::function<Expected<codec::Any>(const std::string&)>> handlers_;
};

}  // namespace blastcell::cluster
