#include "base/wire.h"

namespace blastcell::wire {

void Writer::PutNumber(uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

void Writer::Put(const std::string& value) {
  PutNumber(value.size());
  bytes += value;
}

uint64_t Reader::GetNumber() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest_[0]);
    rest_.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  ok_ = false;
  return 0;
}

std::string_view Reader::GetBytes() {
  const uint64_t size = GetNumber();
  if (size > rest_.size()) ok_ = false;
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(bytes.size());
  return bytes;
}

}  // namespace blastcell::wire
