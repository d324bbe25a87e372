#include "base/hash.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <sys/random.h>

#include <cstdlib>

#include "base/text.h"

namespace blastcell {

Hasher::Hasher(Kind kind) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  const EVP_MD* digest = kind == Kind::kMd5    ? EVP_md5()
                         : kind == Kind::kSha1 ? EVP_sha1()
                                               : EVP_sha256();
  if (EVP_DigestInit_ex(context_.get(), digest, nullptr) != 1) std::abort();
}

void Hasher::Add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Hasher::Finish() {
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  EVP_DigestFinal_ex(context_.get(), digest, &size);
  return Hex({reinterpret_cast<const char*>(digest), size});
}

std::string Sha256(std::string_view bytes) {
  Hasher hasher;
  hasher.Add(bytes);
  return hasher.Finish();
}

bool IsSha256(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Expected<std::string> Sha256OfFile(const Path& path) {
  const Fd file = TRY(OpenFile(path, O_RDONLY));
  Hasher hasher;
  TRY(Pump(SourceFrom(file.get()), [&](std::string_view bytes) -> Status {
    hasher.Add(bytes);
    return {};
  }));
  return hasher.Finish();
}

std::string HmacSha256(std::string_view key, std::string_view bytes) {
  std::string digest(32, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
           reinterpret_cast<unsigned char*>(digest.data()), nullptr) == nullptr) {
    return "";
  }
  return digest;
}

std::string Base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return text;
}

Expected<std::string> FromBase64(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  while (packed.ends_with('=')) packed.pop_back();
  const size_t size = packed.size() * 3 / 4;
  const bool well_formed = packed.size() % 4 != 1 && packed.find('=') == std::string::npos;
  packed.resize((packed.size() + 3) / 4 * 4, '=');
  std::string bytes(packed.size() / 4 * 3, '\0');
  if (!well_formed ||
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(packed.data()), packed.size()) < 0) {
    return Fail(Fault::kBadInput, "not valid base64");
  }
  bytes.resize(size);
  return bytes;
}

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  for (size_t done = 0; done < count;) {
    const ssize_t got = getrandom(bytes.data() + done, count - done, 0);
    if (got < 0 && errno != EINTR) std::abort();
    if (got > 0) done += got;
  }
  return bytes;
}

std::string NewId(std::string_view prefix) { return Cat(prefix, "_", Hex(RandomBytes(8))); }

bool IsId(std::string_view prefix, std::string_view text) {
  const size_t digits = prefix.size() + 1;
  return text.starts_with(Cat(prefix, "_")) && text.size() == digits + 16 &&
         text.find_first_not_of("0123456789abcdef", digits) == std::string_view::npos;
}

}  // namespace blastcell
