#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace blastcell::network::helper {

// Reads a binary message from its front. Past the end it gives zeros and empty text.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view Take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  uint32_t Number(size_t bytes) {  // Big-endian.
    uint32_t value = 0;
    for (const unsigned char byte : Take(bytes)) value = value << 8 | byte;
    return value;
  }
  std::string Until(char end) {  // Skips the end too.
    std::string text(Take(rest_.find(end)));
    Take(1);
    return text;
  }

 private:
  std::string_view rest_;
};

inline std::string BigEndian(uint64_t value, size_t bytes) {
  std::string result(bytes, '\0');
  for (; bytes > 0; value >>= 8) result[--bytes] = static_cast<char>(value);
  return result;
}

}  // namespace blastcell::network::helper
