#include "guest/agent/task.h"

#include <unistd.h>

#include <algorithm>

#include "base/wire.h"

namespace blastcell::guest {
namespace {

class Answer final : public Task {
 public:
  Answer(Address address, Status outcome) : Task(address), outcome_(std::move(outcome)) {}
  void Advance() override { outcome_ ? Finish() : Refuse(ENOTSUP, outcome_.error().message); }

 private:
  Status outcome_;
};

}  // namespace

TaskPtr NewAnswer(Address address, Status outcome) {
  return std::make_unique<Answer>(address, std::move(outcome));
}

void Task::OnFrame(uint8_t type, std::string_view payload) {
  if (type == protocol::kData) input_ += payload;
  if (type == protocol::kCloseWrite) input_closed_ = true;
  if (type == protocol::kAbort) Detach();
  if (type == protocol::kCredit) {
    credit_ += wire::Decode<protocol::Number>(payload).value_or(protocol::Number()).value;
  }
}

void Task::Park() {
  Post(protocol::kEnd, wire::Encode(protocol::Ending{.reason = std::string(protocol::kParked)}));
  parked_ = true;
}

void Task::Adopt(uint32_t stream) {
  address_.stream = stream;
  credit_ = protocol::kWindow;
  parked_ = false;
  due = true;
}

size_t Task::room() const {
  return attached_ ? std::min(credit_, protocol::kMaxChunk) : protocol::kMaxChunk;
}

void Task::Post(uint8_t type, std::string_view payload) {
  if (attached_) protocol::AppendFrame(address_.outbox, address_.stream, type, payload);
}

void Task::Send(uint8_t type, std::string_view bytes) {
  credit_ -= std::min(credit_, bytes.size());
  Post(type, bytes);
}

bool Task::SendSome(std::string& bytes) {
  std::string_view rest = bytes;
  while (const size_t count = std::min(rest.size(), room())) {
    Send(protocol::kData, rest.substr(0, count));
    rest.remove_prefix(count);
  }
  bytes.erase(0, bytes.size() - rest.size());
  return bytes.empty();
}

size_t Task::Forward(Fd& from, uint8_t type) {
  static char buffer[protocol::kMaxChunk];
  if (!from || room() == 0) return 0;
  const ssize_t count = read(from.get(), buffer, room());
  if (count > 0) {
    Send(type, {buffer, static_cast<size_t>(count)});
    return count;
  }
  if (count == 0) errno = 0;
  if (errno != EAGAIN && errno != EINTR) from.Reset();
  return 0;
}

bool Task::Feed(int to) {
  while (!input_.empty()) {
    const ssize_t count = write(to, input_.data(), input_.size());
    if (count < 0) return errno == EAGAIN;
    Consume(count);
  }
  return true;
}

void Task::Consume(size_t count) {
  input_.erase(0, count);
  consumed_ += count;
  if (consumed_ >= protocol::kWindow / 4) {
    Post(protocol::kCredit, wire::Encode(protocol::Number{std::exchange(consumed_, 0)}));
  }
}

void Task::Finish(const protocol::Ending& ending) {
  Post(protocol::kEnd, wire::Encode(ending));
  Detach();
}

void Task::Refuse(int code, const std::string& message) {
  Post(protocol::kRefused, wire::Encode(protocol::Refusal{code, message}));
  Detach();
}

void Task::RefuseErrno(const std::string& what) {
  const int code = errno;
  Refuse(code, FailWithCode(code, what).value().message);
}

}  // namespace blastcell::guest
