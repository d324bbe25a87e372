#include "server/http/connection.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <tuple>

namespace blastcell::http {
namespace {

std::string TlsReason() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "the connection broke";
}

Expected<TlsContext> NewContext(const SSL_METHOD* method) {
  TlsContext context(SSL_CTX_new(method), SSL_CTX_free);
  if (!context) return Fail(Fault::kLab, "TLS: ", TlsReason());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // HTTP's own framing tells a cut message from a whole one.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  return context;
}

int Capped(size_t size) { return static_cast<int>(std::min<size_t>(size, 1 << 20)); }

}  // namespace

Expected<TlsContext> ServerTls(const Path& certificate_chain, const Path& key) {
  TlsContext context = TRY(NewContext(TLS_server_method()));
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_chain.c_str()) != 1) {
    return Fail(Fault::kBadInput, certificate_chain, ": not a readable PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return Fail(Fault::kBadInput, key, ": not the PEM key of ", certificate_chain);
  }
  return context;
}

Expected<TlsContext> ClientTls(const Path& authority) {
  TlsContext context = TRY(NewContext(TLS_client_method()));
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (authority.empty()) {
    SSL_CTX_set_default_verify_paths(context.get());
  } else if (SSL_CTX_load_verify_file(context.get(), authority.c_str()) != 1) {
    return Fail(Fault::kBadInput, authority, ": not a readable PEM certificate");
  }
  return context;
}

Connection::Connection(Fd socket) : socket_(std::move(socket)) { SetNonBlocking(socket_.get()); }

Connection::~Connection() { SSL_free(tls_); }

void Connection::OnSilence(Millis quiet, std::function<Status()> check) {
  quiet_ = quiet;
  on_silence_ = std::move(check);
  last_heard_ = Now();
}

Status Connection::Wait(short events, Deadline deadline) {
  if (!on_silence_) return Await(socket_.get(), events, deadline);
  for (;;) {
    Status ready = Await(socket_.get(), events, std::min(deadline, last_heard_.load() + quiet_));
    if (ready || ready.error().fault != Fault::kTimeout) return ready;
    if (Now() >= last_heard_.load() + quiet_) {
      Status alive = on_silence_();
      given_up_ = !alive && !Await(socket_.get(), events, Now());
      if (given_up_) return alive;
      last_heard_ = Now();
    }
    if (Now() >= deadline) return ready;
  }
}

Status Connection::StartTls(const TlsContext& context) {
  tls_ = SSL_new(context.get());
  if (tls_ == nullptr || SSL_set_fd(tls_, socket_.get()) != 1) {
    return Fail(Fault::kLab, "TLS: ", TlsReason());
  }
  return {};
}

Expected<size_t> Connection::RetryTls(const std::function<int()>& operation, Deadline deadline) {
  for (;;) {
    std::unique_lock lock(tls_mutex_);
    ERR_clear_error();
    const int count = operation();
    if (count > 0) return count;
    const int why = SSL_get_error(tls_, count);
    lock.unlock();
    if (why == SSL_ERROR_ZERO_RETURN) return 0;
    if (why != SSL_ERROR_WANT_READ && why != SSL_ERROR_WANT_WRITE) {
      return Fail(Fault::kLab, "TLS: ", TlsReason());
    }
    TRY(Wait(why == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, deadline));
  }
}

Status Connection::AcceptTls(const TlsContext& context, Deadline deadline) {
  TRY(StartTls(context));
  if (TRY(RetryTls([&] { return SSL_accept(tls_); }, deadline)) > 0) return {};
  return Fail(Fault::kLab, "TLS: the client hung up");
}

Status Connection::ConnectTls(const TlsContext& context, const std::string& host,
                              Deadline deadline) {
  TRY(StartTls(context));
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls_), host.c_str()) != 1) {
    if (SSL_set1_host(tls_, host.c_str()) != 1) return Fail(Fault::kLab, "TLS: ", TlsReason());
    SSL_set_tlsext_host_name(tls_, host.c_str());
  }
  if (TRY(RetryTls([&] { return SSL_connect(tls_); }, deadline)) > 0) return {};
  return Fail(Fault::kLab, "TLS: the server hung up");
}

Expected<size_t> Connection::Read(std::span<char> into, Deadline deadline) {
  if (shut_down_) return 0;
  if (!unread_.empty()) {
    const size_t count = unread_.copy(into.data(), into.size());
    unread_.erase(0, count);
    return count;
  }
  if (tls_ == nullptr && on_silence_) TRY(Wait(POLLIN, deadline));
  const auto read = [&] { return SSL_read(tls_, into.data(), Capped(into.size())); };
  auto count = tls_ == nullptr ? ReadSome(socket_.get(), into, deadline) : RetryTls(read, deadline);
  if (count) last_heard_ = Now();
  return count;
}

Status Connection::Write(std::string_view bytes, Deadline deadline) {
  while (tls_ == nullptr && !bytes.empty()) {
    const ssize_t count = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) return FailErrno("write");
    if (count < 0) TRY(Wait(POLLOUT, deadline));
    if (count > 0) bytes.remove_prefix(count);
  }
  while (!bytes.empty()) {
    const auto write = [&] { return SSL_write(tls_, bytes.data(), Capped(bytes.size())); };
    const size_t count = TRY(RetryTls(write, deadline));
    if (count == 0) return Fail(Fault::kLab, "TLS: the peer hung up");
    bytes.remove_prefix(count);
  }
  return {};
}

void Connection::Unread(std::string_view bytes) { unread_.insert(0, bytes); }

bool Connection::PeerGone() const { return Await(socket_.get(), POLLRDHUP, Now()).has_value(); }

bool Connection::Writable() const { return Await(socket_.get(), POLLOUT, Now()).has_value(); }

void Connection::ResetOnClose(bool on) {
  const linger setting{.l_onoff = on ? 1 : 0, .l_linger = 0};
  setsockopt(socket_.get(), SOL_SOCKET, SO_LINGER, &setting, sizeof setting);
  reset_on_close_ = on;
}

void Connection::Shutdown() {
  shut_down_ = true;
  // Connecting to nowhere sends the reset now (connect(2)), ahead of an orderly end.
  const sockaddr nowhere{.sa_family = AF_UNSPEC};
  if (reset_on_close_) std::ignore = connect(socket_.get(), &nowhere, sizeof nowhere);
  shutdown(socket_.get(), SHUT_RDWR);
}

void Connection::Linger() {
  if (reset_on_close_) return Shutdown();
  if (tls_ != nullptr) {
    const std::lock_guard lock(tls_mutex_);
    SSL_shutdown(tls_);
  }
  shutdown(socket_.get(), SHUT_WR);
  char discarded[65536];
  const Deadline deadline = After(2s);
  while (Now() < deadline && ReadSome(socket_.get(), discarded, deadline).value_or(0) > 0) {
  }
}

}  // namespace blastcell::http
