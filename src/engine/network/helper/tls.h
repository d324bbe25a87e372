#pragma once
#include "engine/network/helper/conversation.h"

namespace blastcell::network::helper {

// TLS towards the guest and towards allowed hosts. OpenSSL is not started until it is needed, so
// an idle helper stays small. Thread-safe.
class Tls {
 public:
  explicit Tls(Server& server);
  ~Tls();
  bool Accept(Conversation& conversation);
  // As a client, which checks the host's certificate against the server's trust store.
  Status Connect(Stream& stream, const std::string& host);

 private:
  class Contexts;
  std::unique_ptr<Contexts> contexts_;
};

bool StartsTls(Stream& stream);  // Whether what it has buffered begins a handshake.
void NoteTlsFailure(const Conversation& conversation, const std::string& reason, bool refused);

}  // namespace blastcell::network::helper
