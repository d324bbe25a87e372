#include "engine/network/helper/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "engine/network/openssl.h"

namespace blastcell::network::helper {
namespace {

using Context = Owned<SSL_CTX, SSL_CTX_free>;

// OpenSSL works on memory here, so that no lock is held while a read waits.
class TlsTransport final : public Transport {
 public:
  TlsTransport(SSL_CTX* context, Stream& below)
      : below_(below.transport()), ssl_(SSL_new(context)) {
    if (!ssl_) throw std::bad_alloc();
    SSL_set_bio(ssl(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    Feed(below.Take(SIZE_MAX));
  }
  [[nodiscard]] SSL* ssl() const { return ssl_.get(); }

  Status Handshake() {
    if (Drive([&] { return SSL_do_handshake(ssl()); }) > 0) return {};
    const char* reason = ERR_reason_error_string(ERR_peek_error());
    return Fail(Fault::kLab, reason != nullptr ? reason : "the peer left during the handshake");
  }

  size_t Read(std::span<char> into) override {
    return std::max(Drive([&] { return SSL_read(ssl(), into.data(), into.size()); }), 0);
  }

  bool Readable(Millis within) override { return HasPending() || below_.Readable(within); }
  bool Listen(Millis within) override { return HasPending() || below_.Listen(within); }

  bool Write(std::string_view bytes) override {
    for (size_t at = 0; at < bytes.size(); at += SSL3_RT_MAX_PLAIN_LENGTH) {
      const std::string_view part = bytes.substr(at, SSL3_RT_MAX_PLAIN_LENGTH);
      std::unique_lock lock(mutex_);
      if (SSL_write(ssl(), part.data(), part.size()) <= 0 || !Flush(lock)) return false;
    }
    return true;
  }

  void EndWriting() override {
    std::unique_lock lock(mutex_);
    SSL_shutdown(ssl());
    Flush(lock);
    below_.EndWriting();
  }

 private:
  bool HasPending() {
    const std::lock_guard lock(mutex_);
    return SSL_has_pending(ssl()) != 0 || BIO_ctrl_pending(SSL_get_rbio(ssl())) > 0;
  }

  void Feed(std::string_view bytes) { BIO_write(SSL_get_rbio(ssl()), bytes.data(), bytes.size()); }

  // Sends what OpenSSL has produced. One thread does so at a time, and takes along the others'.
  bool Flush(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(flushing_, true)) return true;
    char chunk[20 << 10];
    bool sent = true;
    for (int count = 0; (count = BIO_read(SSL_get_wbio(ssl()), chunk, sizeof chunk)) > 0;) {
      lock.unlock();
      sent = sent && below_.Write({chunk, static_cast<size_t>(count)});
      lock.lock();
    }
    flushing_ = false;
    return sent;
  }

  int Drive(const std::function<int()>& step) {
    std::unique_lock lock(mutex_);
    for (;;) {
      ERR_clear_error();
      const int result = step();
      const bool hungry = SSL_get_error(ssl(), result) == SSL_ERROR_WANT_READ;
      Flush(lock);
      if (!hungry) return result;
      lock.unlock();
      char chunk[20 << 10];
      const size_t count = below_.Read(chunk);
      if (count == 0) return 0;
      lock.lock();
      Feed({chunk, count});
    }
  }

  Transport& below_;
  const Owned<SSL, SSL_free> ssl_;
  std::mutex mutex_;
  bool flushing_ = false;
};

// Whether this thread's last call of OpenSSL failed on an alert from the peer.
bool PeerSentAlert() {
  const int alert = ERR_GET_REASON(ERR_peek_error()) - SSL_AD_REASON_OFFSET;
  return ERR_GET_LIB(ERR_peek_error()) == ERR_LIB_SSL && alert >= 0 && alert <= UINT8_MAX;
}

Conversation& ConversationOf(const SSL* ssl) {
  return *static_cast<Conversation*>(SSL_get_app_data(ssl));
}

void LogKey(const SSL* ssl, const char* line) {
  ConversationOf(ssl).world.server().Tell({.type = Notice::Type::kKeyLog, .text = line});
}

int ChooseHttp1(SSL*, const uint8_t** chosen, uint8_t* size, const uint8_t* offered,
                unsigned length, void*) {
  constexpr std::string_view kHttp1 = "\x08http/1.1";
  const size_t at = std::string_view(reinterpret_cast<const char*>(offered), length).find(kHttp1);
  if (at == std::string_view::npos) return SSL_TLSEXT_ERR_NOACK;
  *chosen = offered + at + 1;
  *size = kHttp1.size() - 1;
  return SSL_TLSEXT_ERR_OK;
}

}  // namespace

class Tls::Contexts {
 public:
  explicit Contexts(Server& server) : server_(server) {}

  SSL_CTX* ForGuest() {
    const std::lock_guard lock(mutex_);
    if (for_guest_) return for_guest_.get();
    for_guest_.reset(SSL_CTX_new(TLS_server_method()));
    SSL_CTX* context = for_guest_.get();
    if (context == nullptr) throw std::bad_alloc();
    // There is nothing to protect, and old clients should get through.
    SSL_CTX_set_security_level(context, 0);
    SSL_CTX_set_min_proto_version(context, TLS1_VERSION);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_set_keylog_callback(context, LogKey);
    SSL_CTX_set_alpn_select_cb(context, ChooseHttp1, nullptr);
    SSL_CTX_set_cert_cb(
        context,
        [](SSL* ssl, void* self) -> int { return static_cast<Contexts*>(self)->Present(ssl); },
        this);
    return context;
  }

  SSL_CTX* ForHosts() {
    const std::lock_guard lock(mutex_);
    if (for_hosts_) return for_hosts_.get();
    for_hosts_.reset(SSL_CTX_new(TLS_client_method()));
    SSL_CTX* context = for_hosts_.get();
    if (context == nullptr) throw std::bad_alloc();
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    const Fd file = server_.Ask({.type = Notice::Type::kTrustStore}).fd;
    const std::string trusted = ReadToEnd(file.get(), 64 << 20).value_or("");
    const Bio pem = BioOver(trusted);
    while (const Certificate root = ReadCertificate(pem)) {
      X509_STORE_add_cert(SSL_CTX_get_cert_store(context), root.get());
    }
    return context;
  }

 private:
  bool Present(SSL* ssl) {
    Conversation& conversation = ConversationOf(ssl);
    const char* asked = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
    conversation.server_name = CanonicalHost(asked != nullptr ? asked : "");
    std::string host = conversation.server_name;
    if (!IsHostName(host)) host = conversation.Host();
    if (!IsHostName(host)) host = conversation.target.address.ToString();

    const std::lock_guard lock(mutex_);
    if (!certificates_.contains(host)) {
      const std::string issued =
          server_.Ask({.type = Notice::Type::kCertificate, .text = host}).text;
      if (issued.empty()) return false;
      const Bio pem = BioOver(issued);
      certificates_[host] = ReadCertificate(pem);
      if (!key_) key_ = ReadKey(pem);
    }
    return SSL_use_certificate(ssl, certificates_[host].get()) == 1 &&
           SSL_use_PrivateKey(ssl, key_.get()) == 1;
  }

  Server& server_;
  std::mutex mutex_;
  Context for_guest_;
  Context for_hosts_;
  std::map<std::string, Certificate> certificates_;  // The server limits their number.
  Key key_;
};

Tls::Tls(Server& server) : contexts_(std::make_unique<Contexts>(server)) {}
Tls::~Tls() = default;

bool Tls::Accept(Conversation& conversation) {
  auto layer = std::make_unique<TlsTransport>(contexts_->ForGuest(), conversation.stream);
  SSL_set_app_data(layer->ssl(), &conversation);
  SSL_set_accept_state(layer->ssl());
  const Status shaken = layer->Handshake();
  const bool refused = PeerSentAlert();
  conversation.receipt.Add({FieldOf<&model::Connection::tls>(true),
                            FieldOf<&model::Connection::server_name>(conversation.server_name)});
  if (!shaken) {
    NoteTlsFailure(conversation, shaken.error().message, refused);
    return false;
  }
  conversation.stream.Layer(std::move(layer));
  conversation.tls = true;
  return true;
}

Status Tls::Connect(Stream& stream, const std::string& host) {
  auto layer = std::make_unique<TlsTransport>(contexts_->ForHosts(), stream);
  SSL* ssl = layer->ssl();
  if (!Address::Parse(host)) SSL_set_tlsext_host_name(ssl, host.c_str());
  if (SSL_set1_host(ssl, host.c_str()) != 1) return Fail(Fault::kLab, "its name cannot be checked");
  SSL_set_connect_state(ssl);
  TRY(layer->Handshake());
  stream.Layer(std::move(layer));
  return {};
}

bool StartsTls(Stream& stream) {
  return stream.buffered().starts_with('\x16') && stream.Peek(2).starts_with("\x16\x03");
}

void NoteTlsFailure(const Conversation& conversation, const std::string& reason, bool refused) {
  const std::string& name = conversation.server_name;
  conversation.Note(
      Kind::kTlsFailure,
      {FieldOf<&model::TlsFailure::server_name>(name.empty() ? conversation.Host() : name),
       FieldOf<&model::TlsFailure::reason>(reason), FieldOf<&model::TlsFailure::refused>(refused)});
}

}  // namespace blastcell::network::helper
