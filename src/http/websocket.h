#pragma once
#include <memory>
#include <optional>
#include <string>

#include "http/connection.h"

namespace blastcell::http {

// Messages over a connection whose handshake is done. One thread may read while others send.
class WebSocket {
 public:
  static constexpr size_t kMaxMessageBytes = 1 << 20;
  enum class Side { kServer, kClient };
  struct Message {
    bool text = false;
    std::string bytes;
  };

  WebSocket(std::shared_ptr<Connection> connection, Side side);
  WebSocket(WebSocket&&) noexcept;
  ~WebSocket();

  std::optional<Message> Read();  // Nothing once the conversation is over, however it ended.
  Status Send(const Message& message);
  void Close();  // Says goodbye, and ends a Read in another thread within two seconds.

  struct State;

 private:
  std::unique_ptr<State> state_;
};

// The Sec-WebSocket-Accept that answers a Sec-WebSocket-Key.
std::string WebSocketAccept(std::string_view key);

}  // namespace blastcell::http
