#pragma once
#include <netinet/in.h>

#include <memory>
#include <optional>

#include "base/fd.h"
#include "protocol/device.h"

namespace blastcell::device {

// A connection to a port of the device, in TLS or not.
class Channel {
 public:
  static Expected<Channel> Open(const Step& step, Deadline deadline);  // kConflict if refused.
  Channel(Channel&& other) noexcept;
  ~Channel();

  Status StartTls(Deadline deadline);  // Takes any certificate.
  Status Write(std::string_view bytes, Deadline deadline);
  Expected<size_t> Read(std::span<char> into, Deadline deadline);  // 0 at its end.

 private:
  struct Tls;
  Channel(Fd socket, std::optional<sockaddr_in> unconnected_peer);

  Fd socket_;
  std::optional<sockaddr_in> unconnected_peer_;  // A TFTP server answers from another port.
  std::unique_ptr<Tls> tls_;
};

}  // namespace blastcell::device
