#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"

struct evp_md_ctx_st;

namespace blastcell {

class Hasher {
 public:
  enum class Kind { kMd5, kSha1, kSha256 };
  explicit Hasher(Kind kind = Kind::kSha256);
  void Add(std::string_view bytes);
  std::string Finish();  // In lower-case hexadecimal. Call it once.

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string Sha256(std::string_view bytes);
bool IsSha256(std::string_view text);  // In lower-case hexadecimal.
Expected<std::string> Sha256OfFile(const Path& path);
std::string HmacSha256(std::string_view key, std::string_view bytes);  // The digest's own bytes.
std::string Base64(std::string_view bytes);
Expected<std::string> FromBase64(std::string_view text);  // Ignores white space.

std::string RandomBytes(size_t count);
std::string NewId(std::string_view prefix);  // "<prefix>_" and 16 random hexadecimal digits.
bool IsId(std::string_view prefix, std::string_view text);  // As NewId makes them.

}  // namespace blastcell
