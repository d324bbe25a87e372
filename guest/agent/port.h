#pragma once
#include <functional>
#include <string>

#include "guest/agent/task.h"

namespace blastcell::guest {

// The agent's end of the channel: a virtio-serial port, or else a vsock connection from the host.
class Port {
 public:
  static Expected<Port> Open();

  using Handler = std::function<void(uint32_t stream, uint8_t type, std::string_view payload)>;
  void Declare(Interests& interests) const;
  void Receive(const Handler& handle);
  void Transmit();

  std::string outbox;

 private:
  void Accept();
  void ReadFrames(const Handler& handle);

  Fd listener_;
  Fd connection_;
  std::string inbox_;
};

}  // namespace blastcell::guest
