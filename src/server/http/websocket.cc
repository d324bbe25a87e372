#include "server/http/websocket.h"

#include <wslay/wslay.h>

#include <atomic>
#include <cstring>
#include <deque>

#include "base/hash.h"
#include "base/text.h"

namespace blastcell::http {

// wslay works on the two buffers, under `mutex`; the socket is used outside it, so that a blocked
// sender never stops the reader.
struct WebSocket::State {
  std::shared_ptr<Connection> connection;
  wslay_event_context_ptr context = nullptr;
  std::mutex mutex;
  std::mutex write_mutex;  // Keeps frames in order.
  std::string input;
  std::string output;
  std::deque<Message> received;
  Status read_status;
  std::atomic<Deadline> give_up = kNever;

  ~State() { wslay_event_context_free(context); }
  Status Flush();
};

namespace {

using State = WebSocket::State;

ssize_t TakeInput(wslay_event_context_ptr context, uint8_t* into, size_t size, int, void* data) {
  std::string& input = static_cast<State*>(data)->input;
  if (input.empty()) {
    wslay_event_set_error(context, WSLAY_ERR_WOULDBLOCK);
    return -1;
  }
  const size_t count = input.copy(reinterpret_cast<char*>(into), size);
  input.erase(0, count);
  return count;
}

ssize_t GiveOutput(wslay_event_context_ptr, const uint8_t* bytes, size_t size, int, void* data) {
  static_cast<State*>(data)->output.append(reinterpret_cast<const char*>(bytes), size);
  return size;
}

int MakeMask(wslay_event_context_ptr, uint8_t* into, size_t size, void*) {
  std::memcpy(into, RandomBytes(size).data(), size);
  return 0;
}

void OnMessage(wslay_event_context_ptr, const wslay_event_on_msg_recv_arg* message, void* data) {
  if (wslay_is_ctrl_frame(message->opcode)) return;
  const auto* bytes = reinterpret_cast<const char*>(message->msg);
  static_cast<State*>(data)->received.push_back(
      {message->opcode == WSLAY_TEXT_FRAME, std::string(bytes, bytes + message->msg_length)});
}

}  // namespace

Status WebSocket::State::Flush() {
  const std::lock_guard in_order(write_mutex);
  std::unique_lock lock(mutex);
  wslay_event_send(context);
  const std::string frames = std::exchange(output, {});
  lock.unlock();
  return connection->Write(frames, give_up);
}

WebSocket::WebSocket(std::shared_ptr<Connection> connection, Side side)
    : state_(std::make_shared<State>()) {
  state_->connection = std::move(connection);
  const wslay_event_callbacks callbacks{.recv_callback = TakeInput,
                                        .send_callback = GiveOutput,
                                        .genmask_callback = MakeMask,
                                        .on_msg_recv_callback = OnMessage};
  const auto init =
      side == Side::kServer ? wslay_event_context_server_init : wslay_event_context_client_init;
  if (init(&state_->context, &callbacks, state_.get()) != 0) throw std::bad_alloc();
  wslay_event_config_set_max_recv_msg_length(state_->context, kMaxMessageBytes);
}

WebSocket::WebSocket(WebSocket&&) noexcept = default;
WebSocket::~WebSocket() = default;

std::optional<WebSocket::Message> WebSocket::Read() {
  State& state = *state_;
  char chunk[65536];
  while (state.received.empty()) {
    std::unique_lock lock(state.mutex);
    if (wslay_event_want_read(state.context) == 0 || Now() > state.give_up.load()) return {};
    lock.unlock();
    const auto count = state.connection->Read(chunk, After(1s));
    if (!count && count.error().fault == Fault::kTimeout && !state.connection->given_up()) continue;
    if (!count) state.read_status = Failure(count.error());
    if (count.value_or(0) == 0) return {};
    lock.lock();
    state.input.append(chunk, *count);
    const size_t waiting = wslay_event_get_queued_msg_count(state.context);
    if (wslay_event_recv(state.context) != 0) return {};
    const bool owes_answer = wslay_event_get_queued_msg_count(state.context) > waiting;
    lock.unlock();
    if (owes_answer) (void)state.Flush();
  }
  Message message = std::move(state.received.front());
  state.received.pop_front();
  return message;
}

Status WebSocket::Send(const Message& message) {
  const wslay_event_msg frame{
      static_cast<uint8_t>(message.text ? WSLAY_TEXT_FRAME : WSLAY_BINARY_FRAME),
      reinterpret_cast<const uint8_t*>(message.bytes.data()), message.bytes.size()};
  std::unique_lock lock(state_->mutex);
  if (wslay_event_queue_msg(state_->context, &frame) != 0) {
    return Fail(Fault::kLab, "the WebSocket is closed");
  }
  lock.unlock();
  return state_->Flush();
}

Status WebSocket::ReadStatus() const { return state_->read_status; }

// An unasked pong (RFC 6455, section 5.5.3). The answer to a ping could be stuck behind input that
// a command does not take, and the peer's reader with it.
std::function<void()> WebSocket::Heartbeat() const {
  return [weak = std::weak_ptr(state_)] {
    const std::shared_ptr<State> state = weak.lock();
    if (!state) return;
    const std::unique_lock in_order(state->write_mutex, std::try_to_lock);
    if (!in_order || !state->connection->Writable()) return;
    std::unique_lock lock(state->mutex);
    if (wslay_event_want_write(state->context) != 0) return;  // A sender is about to write.
    const wslay_event_msg pong{WSLAY_PONG, nullptr, 0};
    if (wslay_event_queue_msg(state->context, &pong) != 0) return;
    wslay_event_send(state->context);
    const std::string frame = std::exchange(state->output, {});
    lock.unlock();
    (void)state->connection->Write(frame, After(1s));
  };
}

void WebSocket::Close() {
  state_->give_up = After(1s);
  std::unique_lock lock(state_->mutex);
  wslay_event_queue_close(state_->context, WSLAY_CODE_NORMAL_CLOSURE, nullptr, 0);
  lock.unlock();
  (void)state_->Flush();
}

std::string WebSocketAccept(std::string_view key) {
  Hasher sha1(Hasher::Kind::kSha1);
  sha1.Add(Cat(key, "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"));  // RFC 6455, section 1.3.
  const std::string digits = sha1.Finish();
  std::string digest;
  for (size_t at = 0; at < digits.size(); at += 2) {
    digest += static_cast<char>(*ParseInteger(digits.substr(at, 2), 16));
  }
  return Base64(digest);
}

}  // namespace blastcell::http
