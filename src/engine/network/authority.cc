#include "engine/network/authority.h"

#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include "base/hash.h"
#include "base/text.h"
#include "engine/network/address.h"
#include "engine/network/openssl.h"

namespace blastcell::network {
namespace {

constexpr std::string_view kCertificateEnd = "-----END CERTIFICATE-----\n";
constexpr time_t kDay = 86400;
constexpr time_t kEndOfTime = 253402300799;  // The year 9999.

struct Request {
  std::string common_name;
  EVP_PKEY* key;
  time_t from, until;
  std::vector<std::pair<int, std::string>> extensions;
};

// With no issuer, the certificate signs itself.
Expected<Certificate> Sign(const Request& request, X509* issuer, EVP_PKEY* issuer_key) {
  Certificate result(X509_new());
  X509* made = result.get();
  if (issuer == nullptr) issuer = made;
  uint64_t serial = 0;
  bool ok = made != nullptr && RAND_bytes(reinterpret_cast<uint8_t*>(&serial), sizeof serial) &&
            X509_set_version(made, X509_VERSION_3) &&
            ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), serial | 1) &&
            ASN1_TIME_set(X509_getm_notBefore(made), request.from) &&
            ASN1_TIME_set(X509_getm_notAfter(made), request.until) &&
            X509_NAME_add_entry_by_NID(
                X509_get_subject_name(made), NID_commonName, MBSTRING_ASC,
                reinterpret_cast<const uint8_t*>(request.common_name.c_str()), -1, -1, 0) &&
            X509_set_issuer_name(made, X509_get_subject_name(issuer)) &&
            X509_set_pubkey(made, request.key);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
  for (const auto& [id, value] : request.extensions) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        ok ? X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()) : nullptr);
    ok = extension && X509_add_ext(made, extension.get(), -1);
  }
  if (ok && X509_sign(made, issuer_key, EVP_sha256()) > 0) return result;
  return Fail(Fault::kLab, "cannot make a certificate for ", request.common_name);
}

std::string ToPem(const Certificate& certificate, std::initializer_list<EVP_PKEY*> keys) {
  const Bio out(BIO_new(BIO_s_mem()));
  PEM_write_bio_X509(out.get(), certificate.get());
  for (EVP_PKEY* key : keys) {
    PEM_write_bio_PrivateKey(out.get(), key, nullptr, nullptr, 0, nullptr, nullptr);
  }
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(out.get(), &text);
  return {text, size};
}

// RSA, since old clients know nothing else. It is valid at whatever date a guest's clock is set to.
Expected<std::string> MakeAuthority() {
  const Key key(EVP_RSA_gen(2048));
  const Key server_key(EVP_RSA_gen(2048));
  if (!key || !server_key) return Fail(Fault::kLab, "cannot generate an RSA key");
  const Request request{Cat("Network Services Root CA ", Hex(RandomBytes(4))),
                        key.get(),
                        0,
                        kEndOfTime,
                        {{NID_basic_constraints, "critical,CA:TRUE"},
                         {NID_key_usage, "critical,keyCertSign,cRLSign"},
                         {NID_subject_key_identifier, "hash"}}};
  const Certificate certificate = TRY(Sign(request, nullptr, key.get()));
  return ToPem(certificate, {key.get(), server_key.get()});
}

}  // namespace

struct Authority::Keys {
  Certificate certificate;
  Key key;
  Key server_key;
};

Authority::Authority(std::string pem)
    : pem_(std::move(pem)),
      certificate_(pem_.substr(0, pem_.find(kCertificateEnd) + kCertificateEnd.size())) {}
Authority::~Authority() = default;

Expected<std::unique_ptr<Authority>> Authority::Open(const Path& folder) {
  TRY(MakeFolders(folder));
  const Fd lock = TRY(LockFile(folder / "lock"));
  const Path file = folder / "authority.pem";
  if (!Exists(file)) {
    const std::string made = TRY(MakeAuthority());
    TRY(ReplaceFile(file, made, 0600));
  }
  std::string pem = TRY(ReadFile(file));
  if (pem.find(kCertificateEnd) == std::string::npos) {
    return Fail(Fault::kLab, file, " is damaged: delete it, and build the templates again");
  }
  return std::unique_ptr<Authority>(new Authority(std::move(pem)));
}

Status Authority::LoadKeys() {
  const std::lock_guard lock(mutex_);
  if (keys_) return {};
  const Bio pem = BioOver(pem_);
  Keys keys{ReadCertificate(pem), ReadKey(pem), ReadKey(pem)};
  if (!keys.certificate || !keys.key || !keys.server_key) {
    return Fail(Fault::kLab, "the certificate authority's file is damaged");
  }
  keys_ = std::make_unique<Keys>(std::move(keys));
  return {};
}

Expected<std::string> Authority::Issue(const std::string& host, int64_t wall_millis) {
  const bool is_address = Address::Parse(host).has_value();
  if (!is_address && !IsHostName(host)) return Fail(Fault::kBadInput, "not a host name");
  TRY(LoadKeys());
  const time_t now = wall_millis / 1000;
  const Request request{host.substr(0, ub_common_name),
                        keys_->server_key.get(),
                        now - 30 * kDay,
                        std::min(now + 365 * kDay, kEndOfTime),
                        {{NID_basic_constraints, "critical,CA:FALSE"},
                         {NID_key_usage, "critical,digitalSignature,keyEncipherment"},
                         {NID_ext_key_usage, "serverAuth"},
                         {NID_subject_key_identifier, "hash"},
                         {NID_authority_key_identifier, "keyid"},
                         {NID_subject_alt_name, Cat(is_address ? "IP:" : "DNS:", host)}}};
  const Certificate certificate = TRY(Sign(request, keys_->certificate.get(), keys_->key.get()));
  return ToPem(certificate, {keys_->server_key.get()});
}

}  // namespace blastcell::network
