#pragma once
#include <functional>
#include <memory>
#include <string>

#include "base/log.h"
#include "codec/codec.h"
#include "server/client/messages/common.h"
#include "server/http/url.h"
#include "server/http/websocket.h"

namespace blastcell::client {

struct Endpoint {
  Path socket;      // A Unix socket; or else
  std::string url;  // http://HOST:PORT or https://HOST:PORT, with a path if a proxy needs one.
  std::string key;
  Path authority;                  // Certificates to trust in place of the system's.
  std::function<Status()> revive;  // Called when nobody listens; then we dial once more.
};

// Members that `Reply` lacks are skipped, since the server may be of a later release. JSON that
// does not fit is kLab.
Status ReadReplyInto(std::string_view json, const codec::Type& type, void* value);

template <typename Reply>
Expected<Reply> ReadReply([[maybe_unused]] std::string_view json) {
  if constexpr (std::is_void_v<Reply>) {
    return {};
  } else {
    Reply reply = Reply();
    TRY(ReadReplyInto(json, codec::TypeOf<Reply>(), &reply));
    return reply;
  }
}

Error ErrorOf(const api::Refusal& refusal);

// `path` with those members of a described struct that differ from `defaults`.
std::string WithQuery(std::string path, codec::View query, codec::View defaults);

template <typename Query>
std::string WithQuery(std::string path, const Query& query) {
  return WithQuery(std::move(path), codec::ViewOf(query), codec::ViewOf(Query()));
}

// A server-sent event.
struct Received {
  std::string_view name;
  std::string_view data;  // JSON.

  [[nodiscard]] bool Is(const api::EventType& type) const { return name == type.name; }
  template <typename Payload>
  Expected<Payload> As(const api::Event<Payload>& /*unused*/) const {
    return ReadReply<Payload>(data);
  }
};

// Returning an error ends the stream with that error.
using Listener = std::function<Status(const Received& event)>;

// Calls the API, over connections that it keeps open. A refusal comes back as the server's own
// Error. A `target` is a path with its query (see WithQuery). Thread-safe.
//
// A call waits for as long as the server lives. While it is silent, the server is asked for its
// health on another connection; after BLASTCELL_API_TIMEOUT seconds without any answer, calls fail
// with kTimeout.
class Client {
 public:
  static Expected<std::unique_ptr<Client>> Open(Endpoint endpoint);
  virtual ~Client() = default;

  // `Reply` and `Body` are described types. A reply is dropped if `Reply` is void. With `progress`,
  // a slow call says what it is doing.
  template <typename Reply>
  Expected<Reply> Get(const std::string& target) {
    return Call<Reply>("GET", target);
  }
  template <typename Reply>
  Expected<Reply> Post(const std::string& target) {
    return Call<Reply>("POST", target);
  }
  template <typename Reply, typename Body>
  Expected<Reply> Post(const std::string& target, const Body& body, const Progress& progress = {}) {
    return Call<Reply>("POST", target, body, progress);
  }
  template <typename Reply>
  Expected<Reply> Call(const std::string& method, const std::string& target) {
    return Read<Reply>(Exchange(method, target, "", {}));
  }
  template <typename Reply, typename Body>
  Expected<Reply> Call(const std::string& method, const std::string& target, const Body& body,
                       const Progress& progress = {}) {
    return Read<Reply>(Exchange(method, target, codec::Encode(body), progress));
  }
  template <typename Reply>
  Expected<Reply> Upload(const std::string& method, const std::string& target,
                         const Source& source) {
    return Read<Reply>(ExchangeUpload(method, target, source));
  }
  Status Delete(const std::string& target) { return Call<void>("DELETE", target); }
  // The same without types: JSON text both ways, or empty for no body.
  virtual Expected<std::string> Exchange(const std::string& method, const std::string& target,
                                         const std::string& body, const Progress& progress) = 0;
  virtual Expected<std::string> ExchangeUpload(const std::string& method, const std::string& target,
                                               const Source& source) = 0;
  // Server-sent events, to their end. An `error` event becomes the result.
  virtual Status Events(const std::string& method, const std::string& target,
                        const Listener& listener) = 0;

  virtual Status Download(const std::string& target, const Sink& sink) = 0;
  virtual Expected<http::WebSocket> OpenWebSocket(const std::string& target) = 0;

 private:
  template <typename Reply>
  static Expected<Reply> Read(const Expected<std::string>& json) {
    if (!json) return Failure(json.error());
    return ReadReply<Reply>(*json);
  }
};

// Whether an error means that the server could not be reached or went away in mid-call, so that
// another try may find it again. A frozen one does not count.
bool ServerLost(const Error& error);

}  // namespace blastcell::client
