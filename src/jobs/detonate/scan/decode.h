#pragma once
#include <functional>
#include <string>
#include <string_view>

// Guesses at what is wrapped inside some bytes. Most guesses are noise, which does no harm to a
// search.
namespace blastcell::detonate {

inline constexpr size_t kMaxDecodedBytes = 64 << 20;  // Of one guess. A larger one ends there.
inline constexpr char kUrlEncoding[] = "URL encoding";
using Decoded = std::function<void(const char* encoding, std::string_view bytes)>;

// Base64, Base32 and hexadecimal wherever they begin, and URL encoding.
void DecodeText(std::string_view bytes, const Decoded& handle);
// Compressed streams and archives wherever they begin, also if they are cut short.
void Decompress(std::string_view bytes, const Decoded& handle);

}  // namespace blastcell::detonate
