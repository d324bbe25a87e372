#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "server/http/connection.h"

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
  // Why Read gave nothing, if the connection failed. For the thread that reads.
  [[nodiscard]] Status ReadStatus() const;
  Status Send(const Message& message);
  // A function that sends a frame which needs no answer, unless that would have to wait. It keeps a
  // proxy from dropping a quiet connection, and may outlive this object.
  [[nodiscard]] std::function<void()> Heartbeat() const;
  void Close();  // Says goodbye, and ends a Read in another thread within two seconds.

  struct State;

 private:
  std::shared_ptr<State> state_;
};

// The Sec-WebSocket-Accept that answers a Sec-WebSocket-Key.
std::string WebSocketAccept(std::string_view key);

}  // namespace blastcell::http
