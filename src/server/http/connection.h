#pragma once
#include <atomic>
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

  // Whenever a Read or Write waits, and nothing has arrived for `quiet`, `check` is asked whether
  // to go on. Its error ends the wait. Call it before the connection is shared.
  void OnSilence(Millis quiet, std::function<Status()> check);
  [[nodiscard]] bool given_up() const { return given_up_; }  // Whether `check` has failed.

  [[nodiscard]] bool PeerGone() const;
  [[nodiscard]] bool Writable() const;  // Whether a short Write would return at once.
  [[nodiscard]] int socket() const { return socket_.get(); }
  // While this is on, any end of a TCP connection, even the death of this process, reaches the peer
  // as an error. That tells a cut body from a whole one where nothing else marks its end.
  void ResetOnClose(bool on);
  void Shutdown();  // Wakes every thread that is blocked on it. What is unread stays so.
  // Stops sending and discards what the peer still sends, for a moment, so that a reset does not
  // destroy our last reply.
  void Linger();

 private:
  Status Wait(short events, Deadline deadline);
  Status StartTls(const TlsContext& context);
  Expected<size_t> RetryTls(const std::function<int()>& operation, Deadline deadline);

  Fd socket_;
  std::string unread_;
  Millis quiet_{};
  std::function<Status()> on_silence_;
  std::atomic<Deadline> last_heard_ = Now();
  std::atomic<bool> given_up_ = false;
  std::atomic<bool> reset_on_close_ = false;
  std::atomic<bool> shut_down_ = false;
  std::mutex tls_mutex_;
  ssl_st* tls_ = nullptr;
};

}  // namespace blastcell::http
