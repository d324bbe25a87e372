#pragma once
#include <poll.h>

#include <memory>
#include <string>
#include <vector>

#include "guest/tracer/tracer.h"
#include "protocol/frames.h"
#include "protocol/messages.h"

namespace blastcell::guest {

// What the main loop should wait for.
struct Interests {
  std::vector<pollfd> fds;
  Deadline deadline = kNever;
  void Add(const Fd& fd, short events) {
    if (fd) fds.push_back({fd.get(), events, 0});
  }
};

// Where a task's frames go.
struct Address {
  std::string& outbox;
  uint32_t stream;
};

// The agent's end of one stream. The agent has one thread, so no method may block for long.
class Task {
 public:
  explicit Task(Address address) : address_(address) {}
  virtual ~Task() = default;

  // Does all that can be done now. Called at first, and after each frame or awaited event.
  virtual void Advance() = 0;
  virtual void Declare(Interests& /*interests*/) {}
  virtual void OnChildEnded(pid_t /*pid*/, int /*status*/) {}
  virtual void OnFrame(uint8_t type, std::string_view payload);
  // Nobody listens any more: the stream has ended, or belongs to the machine that we were copied
  // from. Unless it lingers, the task is then destroyed.
  virtual void Detach() { attached_ = false; }
  [[nodiscard]] virtual bool lingers() const { return false; }
  [[nodiscard]] virtual bool awaits_child() const { return false; }

  // The request that opened it, if it can be parked (protocol::kPark), and otherwise 0.
  [[nodiscard]] virtual uint8_t parks_as() const { return 0; }
  virtual void Park();
  virtual void Adopt(uint32_t stream);

  [[nodiscard]] bool parked() const { return parked_; }
  [[nodiscard]] bool attached() const { return attached_; }
  [[nodiscard]] uint32_t stream() const { return address_.stream; }
  bool due = true;  // Whether Advance should be called.

 protected:
  [[nodiscard]] size_t room() const;  // How much may be sent now.
  void Send(uint8_t type, std::string_view bytes);
  // Sends as much of `bytes` as there is room for, and removes that. True when nothing is left.
  bool SendSome(std::string& bytes);
  // Sends one read's worth from a non-blocking descriptor, and closes it at its end.
  size_t Forward(Fd& from, uint8_t type);
  // Writes the host's bytes until `to` would block. False, with errno, if it fails.
  bool Feed(int to);
  void Consume(size_t count);
  void Finish(const protocol::Ending& ending = {});
  void Refuse(int code, const std::string& message);
  void RefuseErrno(const std::string& what);

  std::string input_;  // From the host, and not consumed yet.
  bool input_closed_ = false;

 private:
  void Post(uint8_t type, std::string_view payload);
  Address address_;
  size_t credit_ = protocol::kWindow;
  size_t consumed_ = 0;
  bool attached_ = true;
  bool parked_ = false;
};

using TaskPtr = std::unique_ptr<Task>;

TaskPtr NewCommandTask(Address address, const protocol::Command& command);
TaskPtr NewFileTask(Address address, uint8_t type, protocol::FileRequest request);
TaskPtr NewConnectionTask(Address address, uint16_t port);
TaskPtr NewTraceTask(Address address, Expected<std::unique_ptr<Tracer>>& tracer,
                     std::string_view options);
TaskPtr NewAnswer(Address address, Status outcome);  // For a request that is done at once.

}  // namespace blastcell::guest
