#pragma once
#include <functional>
#include <memory>
#include <string>

#include "base/json_fwd.h"
#include "base/log.h"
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

// Returning an error ends the stream with that error.
using EventHandler = std::function<Status(const std::string& event, const Json& data)>;

// Calls the API, over connections that it keeps open. A refusal comes back as the server's own
// Error. A `target` is a path with its query (server/http/url.h). Thread-safe.
//
// A call waits for as long as the server lives. While it is silent, the server is asked for its
// health on another connection; after BLASTCELL_API_TIMEOUT seconds without any answer, calls fail
// with kTimeout.
class Client {
 public:
  static Expected<std::unique_ptr<Client>> Open(Endpoint endpoint);
  virtual ~Client() = default;

  // A reply without a body gives null. With `progress`, a slow call says what it is doing.
  Expected<Json> Get(const std::string& target);
  Expected<Json> Post(const std::string& target);
  Expected<Json> Post(const std::string& target, const Json& body, const Progress& progress = {});
  Status Delete(const std::string& target);
  virtual Expected<Json> Call(const std::string& method, const std::string& target,
                              const Json& body, const Progress& progress) = 0;

  virtual Expected<Json> Upload(const std::string& method, const std::string& target,
                                const Source& source) = 0;
  virtual Status Download(const std::string& target, const Sink& sink) = 0;
  // Server-sent events, to their end. An `error` event becomes the result. A null body is none.
  virtual Status Events(const std::string& method, const std::string& target, const Json& body,
                        const EventHandler& handler) = 0;
  virtual Expected<http::WebSocket> OpenWebSocket(const std::string& target) = 0;
};

// Whether an error means that the server could not be reached or went away in mid-call, so that
// another try may find it again. A frozen one does not count.
bool ServerLost(const Error& error);

}  // namespace blastcell::client
