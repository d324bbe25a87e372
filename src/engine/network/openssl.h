#pragma once
#include <openssl/pem.h>

#include <memory>
#include <string_view>

// Owners for OpenSSL's objects.
namespace blastcell::network {

template <auto kFree>
struct Freer {
  void operator()(auto* object) const { kFree(object); }
};
template <typename T, auto kFree>
using Owned = std::unique_ptr<T, Freer<kFree>>;

using Bio = Owned<BIO, BIO_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;

inline Bio BioOver(std::string_view bytes) {
  return Bio(BIO_new_mem_buf(bytes.data(), bytes.size()));
}
// The next of its kind in PEM text, or null.
inline Certificate ReadCertificate(const Bio& pem) {
  return Certificate(PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr));
}
inline Key ReadKey(const Bio& pem) {
  return Key(PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, nullptr));
}

}  // namespace blastcell::network
