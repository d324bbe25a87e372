#pragma once
#include <string>

#include "base/files.h"

namespace blastcell::http {

struct Address {
  std::string host;
  uint16_t port = 0;
};
// "HOST:PORT" or "[V6]:PORT". Without a port, `default_port` applies; 0 demands one.
Expected<Address> ParseAddress(std::string_view text, uint16_t default_port = 0);
std::string FormatAddress(const Address& address);

// Paths may be of any length. ListenUnix replaces a socket that is there, and admits only its
// owner.
Expected<Fd> ListenUnix(const Path& path);
Expected<Fd> DialUnix(const Path& path);

Expected<Fd> ListenTcp(const Address& address);  // Port 0 picks a free one.
Expected<Fd> DialTcp(const Address& address, Deadline deadline);
Expected<Fd> Accept(int listener);
Address LocalAddress(int socket);
Address PeerAddress(int socket);
bool IsLoopback(const std::string& host);

}  // namespace blastcell::http
