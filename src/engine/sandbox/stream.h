#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "base/expected.h"
#include "engine/sandbox/command.h"

namespace blastcell::sandbox {

class Channel;

// One conversation with the agent: a command, a connection to a guest port, or the trace. The
// guest may run at most 1 MiB ahead of the reader. One thread may read while others write.
// Destroying a stream that has not ended aborts it, which kills a command and its descendants.
// Every call gives kGuestLost once the VM or its agent is gone; Read first hands over what arrived.
class Stream {
 public:
  struct Event {
    enum class Kind { kOut, kErr, kEnd };
    Kind kind = Kind::kEnd;
    std::string bytes;  // At most 64 KiB.
    Ending ending;      // With kEnd, for a command.
  };

  Stream(std::shared_ptr<Channel> channel, uint32_t id) : channel_(std::move(channel)), id_(id) {}
  Stream(Stream&&) noexcept = default;
  ~Stream();

  // kTimeout at the deadline, after which it may be called again.
  Expected<Event> Read(Deadline deadline);
  Status Write(std::string_view bytes, Deadline deadline = kNever);
  Status CloseWrite();
  Status Resize(uint16_t rows, uint16_t columns);
  Status Signal(int signal);  // To a command and all of its descendants.
  // Kills the command, and fails every present and future Read and Write, without waiting for the
  // guest.
  void Abandon(const Error& why);

 private:
  std::shared_ptr<Channel> channel_;
  uint32_t id_;
};

}  // namespace blastcell::sandbox
