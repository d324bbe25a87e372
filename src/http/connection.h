#pragma once
#include <memory>
#include <mutex>
#include <string>

#include "base/files.h"

struct ssl_st;
struct ssl_ctx_st;

namespace blastcell::http {

// TLS 1.2 or later. Cheap to copy, and thread-safe.
using TlsContext = std::shared_ptr<ssl_ctx_st>;
Expected<TlsContext> ServerTls(const Path& certificate_chain, const Path& key);
// Trusts the certificates in `authority`, or the system's if it is empty.
Expected<TlsContext> ClientTls(const Path& authority);

// A connected socket, perhaps under TLS. One thread may read while another writes. The process
// must ignore SIGPIPE.
class Connection {
 public:
  explicit Connection(Fd socket);
  ~Connection();

  Status AcceptTls(const TlsContext& context, Deadline deadline);
  Status ConnectTls(const TlsContext& context, const std::string& host, Deadline deadline);

  Expected<size_t> Read(std::span<char> into, Deadline deadline);  // 0: the end.
  Status Write(std::string_view bytes, Deadline deadline);
  void Unread(std::string_view bytes);  // The next Read returns these first.

  [[nodiscard]] bool PeerGone() const;
  void Shutdown();  // Wakes every thread that is blocked on this connection.
  // Stops sending and discards what the peer still sends, for a moment, so that a reset does not
  // destroy our last reply.
  void Linger();

 private:
  Status StartTls(const TlsContext& context);
  Expected<size_t> RetryTls(const std::function<int()>& operation, Deadline deadline);

  Fd socket_;
  std::string unread_;
  std::mutex tls_mutex_;
  ssl_st* tls_ = nullptr;
};

}  // namespace blastcell::http
