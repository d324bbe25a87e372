#include "guest/firmware/device/channel.h"

#include <arpa/inet.h>
#include <mbedtls/ssl.h>
#include <net/if_arp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/random.h>

#include <cstring>

namespace blastcell::device {
namespace {

constexpr uint16_t kTftpPort = 69;

int FillRandomly(void* /*unused*/, unsigned char* into, size_t size) {
  return getrandom(into, size, GRND_INSECURE) == static_cast<ssize_t>(size) ? 0 : -1;
}

// A booting device changes its MAC address, and the old one would look like a firewall.
void ForgetNeighbour(const Fd& socket, const sockaddr_in& peer) {
  arpreq entry{};
  std::memcpy(&entry.arp_pa, &peer, sizeof peer);
  ioctl(socket.get(), SIOCDARP, &entry);
}

}  // namespace

struct Channel::Tls {
  explicit Tls(int connected) : socket(connected) {
    mbedtls_ssl_config_init(&config);
    mbedtls_ssl_init(&session);
  }
  Tls(const Tls&) = delete;
  Tls& operator=(const Tls&) = delete;
  ~Tls() {
    mbedtls_ssl_free(&session);
    mbedtls_ssl_config_free(&config);
  }

  static int Send(void* self, const unsigned char* bytes, size_t size) {
    const Tls& tls = *static_cast<Tls*>(self);
    const std::string_view text(reinterpret_cast<const char*>(bytes), size);
    return WriteAll(tls.socket, text, tls.deadline) ? static_cast<int>(size)
                                                    : MBEDTLS_ERR_SSL_CONN_EOF;
  }

  static int Receive(void* self, unsigned char* into, size_t size) {
    const Tls& tls = *static_cast<Tls*>(self);
    const auto count = ReadSome(tls.socket, {reinterpret_cast<char*>(into), size}, tls.deadline);
    if (count) return static_cast<int>(*count);
    return count.error().fault == Fault::kTimeout ? MBEDTLS_ERR_SSL_TIMEOUT : 0;
  }

  static Expected<size_t> Outcome(int result) {
    if (result >= 0) return result;
    return Fail(result == MBEDTLS_ERR_SSL_TIMEOUT ? Fault::kTimeout : Fault::kLab, "TLS failed");
  }

  int socket;
  Deadline deadline;
  mbedtls_ssl_config config{};
  mbedtls_ssl_context session{};
};

Channel::Channel(Fd socket, std::optional<sockaddr_in> unconnected_peer)
    : socket_(std::move(socket)), unconnected_peer_(unconnected_peer) {}
Channel::Channel(Channel&& other) noexcept = default;
Channel::~Channel() = default;

Expected<Channel> Channel::Open(const Step& step, Deadline deadline) {
  const int type = step.kind == Step::Kind::kUdp ? SOCK_DGRAM : SOCK_STREAM;
  Fd made(socket(AF_INET, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_in peer = {AF_INET, htons(step.port), {inet_addr(step.address.c_str())}};
  // Only an answer from the device counts, so never one from this system's own loopback.
  const uint32_t network = ntohl(peer.sin_addr.s_addr) >> 24;
  if (network == IN_LOOPBACKNET || network == 0) return Fail(Fault::kBadInput, "a local address");
  if (type == SOCK_DGRAM && step.port == kTftpPort) return Channel(std::move(made), peer);
  if (step.kind == Step::Kind::kConnect) ForgetNeighbour(made, peer);
  int error =
      connect(made.get(), reinterpret_cast<const sockaddr*>(&peer), sizeof peer) ? errno : 0;
  if (error == EINPROGRESS) {
    TRY(Await(made.get(), POLLOUT, deadline));
    socklen_t size = sizeof error;
    getsockopt(made.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error == ECONNREFUSED) return Fail(Fault::kConflict, "the connection was refused");
  if (error != 0) return FailWithCode(error, "cannot connect");
  return Channel(std::move(made), std::nullopt);
}

Status Channel::StartTls(Deadline deadline) {
  tls_ = std::make_unique<Tls>(socket_.get());
  tls_->deadline = deadline;
  mbedtls_ssl_config& config = tls_->config;
  mbedtls_ssl_config_defaults(&config, MBEDTLS_SSL_IS_CLIENT, MBEDTLS_SSL_TRANSPORT_STREAM,
                              MBEDTLS_SSL_PRESET_DEFAULT);
  mbedtls_ssl_conf_authmode(&config, MBEDTLS_SSL_VERIFY_NONE);
  mbedtls_ssl_conf_dhm_min_bitlen(&config, 512);
  mbedtls_ssl_conf_rng(&config, FillRandomly, nullptr);
  TRY(Tls::Outcome(mbedtls_ssl_setup(&tls_->session, &config)));
  mbedtls_ssl_set_bio(&tls_->session, tls_.get(), Tls::Send, Tls::Receive, nullptr);
  TRY(Tls::Outcome(mbedtls_ssl_handshake(&tls_->session)));
  return {};
}

Status Channel::Write(std::string_view bytes, Deadline deadline) {
  if (unconnected_peer_) {
    const auto* peer = reinterpret_cast<const sockaddr*>(&*unconnected_peer_);
    const ssize_t sent = sendto(socket_.get(), bytes.data(), bytes.size(), 0, peer, sizeof *peer);
    return sent < 0 ? Status(FailErrno("cannot send")) : Status();
  }
  if (!tls_) return WriteAll(socket_.get(), bytes, deadline);
  tls_->deadline = deadline;
  while (!bytes.empty()) {
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    bytes.remove_prefix(TRY(Tls::Outcome(mbedtls_ssl_write(&tls_->session, data, bytes.size()))));
  }
  return {};
}

Expected<size_t> Channel::Read(std::span<char> into, Deadline deadline) {
  if (!tls_) return ReadSome(socket_.get(), into, deadline);
  tls_->deadline = deadline;
  auto* data = reinterpret_cast<unsigned char*>(into.data());
  return Tls::Outcome(mbedtls_ssl_read(&tls_->session, data, into.size()));
}

}  // namespace blastcell::device
