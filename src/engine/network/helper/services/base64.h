#pragma once
#include <openssl/evp.h>

#include <string>
#include <string_view>

namespace blastcell::network::helper {

// What is not Base64 is kept as it was sent: a credential is evidence either way.
inline std::string DecodeBase64(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_last_not_of("= ") + 1);
  const std::string padded = std::string(digits).append((4 - digits.size() % 4) % 4, '=');
  std::string bytes(padded.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<uint8_t*>(bytes.data()),
                                   reinterpret_cast<const uint8_t*>(padded.data()), padded.size());
  return size < 0 ? std::string(text) : bytes.substr(0, digits.size() * 3 / 4);
}

}  // namespace blastcell::network::helper
